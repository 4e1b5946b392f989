# The two ways to get a library: the system's copy, or a pinned release.

include_guard()

option(PROFPYTHON_FETCH "Fetch the libraries even if the system has them" OFF)
set(PROFPYTHON_MIRROR "" CACHE STRING "The URL of a folder to fetch the releases' archives from")

# Says that the product holds another project's code, which came from this file of the system or
# this folder of source. A wheel gets its notices from there.
function(profpython_record_origin name path)
  set_property(GLOBAL APPEND_STRING PROPERTY PROFPYTHON_ORIGINS "${name} ${path}\n")
endfunction()

# Sets NAME_LIBRARY to the first of FILES that exists, and NAME_INCLUDE_DIR to the folder that holds
# HEADER. An activated conda environment is searched after the system.
function(profpython_find_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER" "FILES")
  find_library(${name}_LIBRARY NAMES ${arg_FILES} PATHS ENV CONDA_PREFIX PATH_SUFFIXES lib)
  if(NOT ${name}_LIBRARY)
    return()
  endif()
  # The header must be that copy's own, so look beside the library first.
  string(REGEX REPLACE "/lib(64)?(/[^/]+)?/[^/]+$" "" prefix "${${name}_LIBRARY}")
  find_path(${name}_INCLUDE_DIR ${arg_HEADER} PATHS "${prefix}/include" NO_DEFAULT_PATH)
  find_path(${name}_INCLUDE_DIR ${arg_HEADER})
endfunction()

# Unlike FetchContent, this fails at once, and with a message that says what to do.
function(profpython_download name url sha256 packages source_dir)
  set(archive "${source_dir}.tar.gz")
  message(STATUS "Fetching ${url}")
  file(DOWNLOAD "${url}" "${archive}" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 15 TIMEOUT 60)
  list(POP_FRONT status code reason)
  if(code EQUAL 0)
    file(SHA256 "${archive}" actual_sha256)
    set(reason "its SHA-256 is ${actual_sha256}, not ${sha256}")
  endif()
  if(NOT code EQUAL 0 OR NOT actual_sha256 STREQUAL sha256)
    file(REMOVE "${archive}")
    message(FATAL_ERROR "${name} is missing. Install ${packages}.\n"
                        "Fetching ${url} instead failed: ${reason}")
  endif()

  # The folder appears only when it is whole.
  file(REMOVE_RECURSE "${source_dir}.partial")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${source_dir}.partial")
  file(GLOB top_folder "${source_dir}.partial/*")
  file(RENAME "${top_folder}" "${source_dir}")
  file(REMOVE_RECURSE "${source_dir}.partial" "${archive}")
endfunction()

# Sets NAME_SOURCE_DIR to an unpacked release. PACKAGES says what to install if it cannot be had.
# As with FetchContent, FETCHCONTENT_SOURCE_DIR_<NAME> names a copy to use instead.
function(profpython_fetch_release name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "URL;SHA256;PACKAGES" "")
  string(TOUPPER ${name} upper_name)
  set(source_dir "${FETCHCONTENT_SOURCE_DIR_${upper_name}}")
  if(NOT source_dir)
    string(SUBSTRING ${arg_SHA256} 0 8 release_id)
    set(source_dir "${PROJECT_BINARY_DIR}/_deps/${name}-${release_id}")
    if(NOT EXISTS "${source_dir}")
      if(PROFPYTHON_MIRROR)
        string(REGEX REPLACE "^.*/" "${PROFPYTHON_MIRROR}/" arg_URL "${arg_URL}")
      endif()
      profpython_download(${name} "${arg_URL}" ${arg_SHA256} "${arg_PACKAGES}" "${source_dir}")
    endif()
  endif()
  message(STATUS "${name}: ${source_dir}")
  profpython_record_origin(${name} "${source_dir}")
  set(${upper_name}_SOURCE_DIR "${source_dir}" PARENT_SCOPE)
endfunction()

# Makes profpython::NAME from the system's LIBRARY, or else from the SOURCES of a release that needs
# no configuring. It is static where possible, and always in a wheel.
function(profpython_add_plain_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg ""
    "HEADER;LIBRARY;URL;SHA256;PACKAGES" "SOURCES;DEFINITIONS")
  string(TOUPPER ${name} prefix)
  set(files lib${arg_LIBRARY}.a)
  if(NOT SKBUILD)
    list(APPEND files lib${arg_LIBRARY}.so)
  endif()
  if(NOT PROFPYTHON_FETCH AND NOT WIN32)
    profpython_find_library(${prefix} HEADER ${arg_HEADER} FILES ${files})
  endif()

  if(${prefix}_LIBRARY AND ${prefix}_INCLUDE_DIR AND NOT PROFPYTHON_FETCH)
    message(STATUS "${name}: ${${prefix}_LIBRARY}")
    set(library "${${prefix}_LIBRARY}")
    set(include_dir "${${prefix}_INCLUDE_DIR}")
    profpython_record_origin(${name} "${library}")
  else()
    profpython_fetch_release(${name}
      URL ${arg_URL} SHA256 ${arg_SHA256} PACKAGES "${arg_PACKAGES}")
    set(library ${name}_release)
    set(include_dir "${${prefix}_SOURCE_DIR}")
    list(TRANSFORM arg_SOURCES PREPEND "${include_dir}/")
    add_library(${library} STATIC EXCLUDE_FROM_ALL ${arg_SOURCES})
    target_compile_definitions(${library} PRIVATE ${arg_DEFINITIONS})
  endif()
  add_library(profpython::${name} INTERFACE IMPORTED)
  target_include_directories(profpython::${name} SYSTEM INTERFACE "${include_dir}")
  target_compile_definitions(profpython::${name} INTERFACE ${arg_DEFINITIONS})
  target_link_libraries(profpython::${name} INTERFACE "${library}")
endfunction()
