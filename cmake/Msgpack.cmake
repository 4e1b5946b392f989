# profpython::msgpack_headers: the inline packer, which is all that the product uses.
# profpython::msgpack: the library, for tests.

include(Dependency)

if(NOT PROFPYTHON_FETCH)
  # Version 6 renamed the library from msgpackc to msgpack-c.
  profpython_find_library(MSGPACK HEADER msgpack/pack.h FILES msgpack-c msgpackc)
endif()

if(MSGPACK_LIBRARY AND MSGPACK_INCLUDE_DIR AND NOT PROFPYTHON_FETCH)
  message(STATUS "msgpack: ${MSGPACK_LIBRARY}")
  set(msgpack_include_dirs "${MSGPACK_INCLUDE_DIR}")
  set(msgpack_library "${MSGPACK_LIBRARY}")
else()
  set(MSGPACK_BUILD_EXAMPLES OFF)
  set(MSGPACK_BUILD_TESTS OFF)
  string(CONCAT msgpack_packages "libmsgpack-c-dev (Debian 13, Ubuntu 24.04), libmsgpack-dev "
    "(Debian 12, Ubuntu 22.04), msgpack-devel (Fedora) or msgpack-c (conda-forge)")
  profpython_add_release(msgpack
    URL https://github.com/msgpack/msgpack-c/releases/download/c-6.1.0/msgpack-c-6.1.0.tar.gz
    SHA256 674119f1a85b5f2ecc4c7d5c2859edf50c0b05e0c10aa0df85eefa2c8c14b796
    PACKAGES "${msgpack_packages}")
  set(msgpack_include_dirs $<TARGET_PROPERTY:msgpack-c,INTERFACE_INCLUDE_DIRECTORIES>)
  set(msgpack_library msgpack-c)
endif()

add_library(profpython::msgpack_headers INTERFACE IMPORTED)
target_include_directories(profpython::msgpack_headers INTERFACE "${msgpack_include_dirs}")

add_library(profpython::msgpack INTERFACE IMPORTED)
target_link_libraries(profpython::msgpack
  INTERFACE profpython::msgpack_headers "${msgpack_library}")
