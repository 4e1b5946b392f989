# profpython::elfutils: libdw, libelf and libiberty, with which the aggregator serves --prof-native.
# Without them that option is refused, for the reason in PROFPYTHON_NATIVE_OBSTACLE.
#
# They are under the LGPL, so they stay shared libraries that a user can replace.

include(Dependency)
include(CheckCSourceCompiles)

set(PROFPYTHON_NATIVE auto CACHE STRING "Build --prof-native: auto, or ON to insist, or OFF")
set_property(CACHE PROFPYTHON_NATIVE PROPERTY STRINGS auto ON OFF)

# Sets elfutils_folders to those of the headers, if the libraries are there and make a program.
function(profpython_find_elfutils)
  profpython_find_library(LIBDW HEADER elfutils/libdw.h FILES libdw.so)
  profpython_find_library(LIBELF HEADER gelf.h FILES libelf.so)
  find_library(LIBIBERTY_LIBRARY libiberty.a PATHS ENV CONDA_PREFIX PATH_SUFFIXES lib)
  find_path(LIBIBERTY_HEADER_DIR demangle.h PATHS ENV CONDA_PREFIX
    PATH_SUFFIXES libiberty include/libiberty)
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_INCLUDES ${LIBDW_INCLUDE_DIR} ${LIBELF_INCLUDE_DIR} ${LIBIBERTY_HEADER_DIR})
  set(CMAKE_REQUIRED_LIBRARIES ${LIBDW_LIBRARY} ${LIBELF_LIBRARY} ${LIBIBERTY_LIBRARY})
  if("${CMAKE_REQUIRED_INCLUDES};${CMAKE_REQUIRED_LIBRARIES}" MATCHES "NOTFOUND")
    return()
  endif()
  check_c_source_compiles("
    #include <elfutils/libdw.h>
    int main(void) { return dwarf_getcfi_elf(elf_begin(0, ELF_C_READ, 0)) != 0; }"
    PROFPYTHON_LINKS_ELFUTILS)
  if(PROFPYTHON_LINKS_ELFUTILS)
    set(elfutils_folders ${CMAKE_REQUIRED_INCLUDES} PARENT_SCOPE)
  else()
    unset(PROFPYTHON_LINKS_ELFUTILS CACHE)
  endif()
endfunction()

# Distributions have libiberty only as an archive. This library holds its demangler and no more.
function(profpython_add_demangler)
  file(CONFIGURE OUTPUT generated/demangler.c CONTENT "")
  add_library(profpython_demangler SHARED ${PROJECT_BINARY_DIR}/generated/demangler.c)
  target_link_options(profpython_demangler PRIVATE LINKER:--undefined=cplus_demangle)
  target_link_libraries(profpython_demangler PRIVATE ${LIBIBERTY_LIBRARY})
  set_target_properties(profpython_demangler PROPERTIES OUTPUT_NAME iberty-demangle
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${PROFPYTHON_PRIVATE_DIR})
  profpython_record_origin(libiberty ${LIBIBERTY_LIBRARY})
endfunction()

set(PROFPYTHON_NATIVE_OBSTACLE "")
if(NOT PROFPYTHON_PLATFORM STREQUAL "linux" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8
   OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  set(PROFPYTHON_NATIVE_OBSTACLE "it needs Linux on x86-64 or ARM64")
elseif(NOT PROFPYTHON_NATIVE)
  set(PROFPYTHON_NATIVE_OBSTACLE "profpython was built with PROFPYTHON_NATIVE=OFF")
else()
  profpython_find_elfutils()
  if(NOT elfutils_folders)
    string(CONCAT PROFPYTHON_NATIVE_OBSTACLE
      "profpython was built without elfutils and libiberty; install libdw-dev and libiberty-dev "
      "(Debian, Ubuntu) or elfutils-devel and binutils-devel (Fedora), and build it again")
  endif()
endif()

if(NOT PROFPYTHON_NATIVE_OBSTACLE)
  message(STATUS "elfutils: ${LIBDW_LIBRARY}")
  profpython_add_demangler()
  add_library(profpython::elfutils INTERFACE IMPORTED)
  target_include_directories(profpython::elfutils INTERFACE ${elfutils_folders})
  target_link_libraries(profpython::elfutils
    INTERFACE ${LIBDW_LIBRARY} ${LIBELF_LIBRARY} profpython_demangler)
elseif(PROFPYTHON_NATIVE AND NOT PROFPYTHON_NATIVE STREQUAL "auto")
  message(FATAL_ERROR "--prof-native cannot be built: ${PROFPYTHON_NATIVE_OBSTACLE}.")
else()
  message(STATUS "--prof-native will be refused: ${PROFPYTHON_NATIVE_OBSTACLE}")
endif()
