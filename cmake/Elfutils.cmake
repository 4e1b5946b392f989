# profpython::elfutils: libdw, libelf and libiberty, with which the aggregator serves --prof-native.
# Without them that option is refused, for the reason in PROFPYTHON_NATIVE_OBSTACLE.

include(Dependency)
include(CheckCSourceCompiles)

set(PROFPYTHON_NATIVE auto CACHE STRING "Build --prof-native: auto, or ON to insist, or OFF")
set_property(CACHE PROFPYTHON_NATIVE PROPERTY STRINGS auto ON OFF)

# Sets elfutils_libraries, if the libraries with this suffix make a program. Archives also need
# whatever compression libelf was built with.
function(profpython_try_elfutils kind suffix)
  profpython_find_library(LIBDW_${kind} HEADER elfutils/libdw.h FILES libdw${suffix})
  profpython_find_library(LIBELF_${kind} HEADER gelf.h FILES libelf${suffix})
  set(libraries ${LIBDW_${kind}_LIBRARY} ${LIBELF_${kind}_LIBRARY} ${LIBIBERTY_LIBRARY})
  set(folders
    ${LIBDW_${kind}_INCLUDE_DIR} ${LIBELF_${kind}_INCLUDE_DIR} ${LIBIBERTY_HEADER_DIR})
  if("${libraries};${folders}" MATCHES "NOTFOUND")
    return()
  endif()
  if(kind STREQUAL "STATIC")
    foreach(name z zstd)
      find_library(LIB${name}_LIBRARY NAMES lib${name}.a lib${name}.so)
      if(LIB${name}_LIBRARY)
        list(APPEND libraries ${LIB${name}_LIBRARY})
      endif()
    endforeach()
  endif()
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_INCLUDES ${folders})
  set(CMAKE_REQUIRED_LIBRARIES ${libraries} Threads::Threads ${CMAKE_DL_LIBS})
  check_c_source_compiles("
    #include <elfutils/libdw.h>
    int main(void) { return dwarf_getcfi_elf(elf_begin(0, ELF_C_READ, 0)) != 0; }"
    PROFPYTHON_LINKS_${kind}_ELFUTILS)
  if(PROFPYTHON_LINKS_${kind}_ELFUTILS)
    set(elfutils_libraries ${CMAKE_REQUIRED_LIBRARIES} PARENT_SCOPE)
    set(elfutils_folders ${folders} PARENT_SCOPE)
  else()
    unset(PROFPYTHON_LINKS_${kind}_ELFUTILS CACHE)
  endif()
endfunction()

set(PROFPYTHON_NATIVE_OBSTACLE "")
if(NOT PROFPYTHON_PLATFORM STREQUAL "linux" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8
   OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  set(PROFPYTHON_NATIVE_OBSTACLE "it needs Linux on x86-64 or ARM64")
elseif(NOT PROFPYTHON_NATIVE)
  set(PROFPYTHON_NATIVE_OBSTACLE "profpython was built with PROFPYTHON_NATIVE=OFF")
else()
  find_library(LIBIBERTY_LIBRARY libiberty.a PATHS ENV CONDA_PREFIX PATH_SUFFIXES lib)
  find_path(LIBIBERTY_HEADER_DIR demangle.h PATHS ENV CONDA_PREFIX
    PATH_SUFFIXES libiberty include/libiberty)
  profpython_try_elfutils(STATIC .a)
  if(NOT elfutils_libraries)
    profpython_try_elfutils(SHARED .so)
  endif()
  if(NOT elfutils_libraries)
    string(CONCAT PROFPYTHON_NATIVE_OBSTACLE
      "profpython was built without elfutils and libiberty; install libdw-dev and libiberty-dev "
      "(Debian, Ubuntu) or elfutils-devel and binutils-devel (Fedora), and build it again")
  endif()
endif()

if(NOT PROFPYTHON_NATIVE_OBSTACLE)
  list(GET elfutils_libraries 0 libdw)
  message(STATUS "elfutils: ${libdw}")
  add_library(profpython::elfutils INTERFACE IMPORTED)
  target_include_directories(profpython::elfutils INTERFACE ${elfutils_folders})
  target_link_libraries(profpython::elfutils INTERFACE ${elfutils_libraries})
elseif(PROFPYTHON_NATIVE AND NOT PROFPYTHON_NATIVE STREQUAL "auto")
  message(FATAL_ERROR "--prof-native cannot be built: ${PROFPYTHON_NATIVE_OBSTACLE}.")
else()
  message(STATUS "--prof-native will be refused: ${PROFPYTHON_NATIVE_OBSTACLE}")
endif()
