# The two ways to get a library: the system's copy, or a pinned release.

include_guard()

option(PROFPYTHON_FETCH "Fetch libuv and msgpack-c even if the system has them" OFF)
set(PROFPYTHON_MIRROR "" CACHE STRING "The URL of a folder to fetch the releases' archives from")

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
  set(${upper_name}_SOURCE_DIR "${source_dir}" PARENT_SCOPE)
endfunction()
