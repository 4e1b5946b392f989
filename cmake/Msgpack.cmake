# profpython::msgpack_headers: the inline packer, which is all that the product uses.
# profpython::msgpack: the library, for tests.

include(Dependency)
include(TestBigEndian)

# The release's own CMake project needs a C++ compiler, and CMake 4 refuses it for its age.
function(profpython_add_msgpack_release source_dir)
  test_big_endian(MSGPACK_ENDIAN_BIG_BYTE)
  math(EXPR MSGPACK_ENDIAN_LITTLE_BYTE "1 - ${MSGPACK_ENDIAN_BIG_BYTE}")
  set(generated_dir "${PROJECT_BINARY_DIR}/_deps/msgpack-build")
  foreach(header sysdep.h pack_template.h)
    configure_file("${source_dir}/cmake/${header}.in" "${generated_dir}/msgpack/${header}" @ONLY)
  endforeach()
  target_include_directories(profpython::msgpack_headers
    INTERFACE "${source_dir}/include" "${generated_dir}" "${generated_dir}/msgpack")

  file(GLOB sources "${source_dir}/src/*.c")
  add_library(msgpack_release STATIC EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(msgpack_release PRIVATE profpython::msgpack_headers)
  target_link_libraries(profpython::msgpack INTERFACE msgpack_release)
endfunction()

add_library(profpython::msgpack_headers INTERFACE IMPORTED)
add_library(profpython::msgpack INTERFACE IMPORTED)
target_link_libraries(profpython::msgpack INTERFACE profpython::msgpack_headers)

if(NOT PROFPYTHON_FETCH)
  # Version 6 renamed the library from msgpackc to msgpack-c.
  profpython_find_library(MSGPACK HEADER msgpack/pack.h FILES msgpack-c msgpackc)
endif()

if(MSGPACK_LIBRARY AND MSGPACK_INCLUDE_DIR AND NOT PROFPYTHON_FETCH)
  message(STATUS "msgpack: ${MSGPACK_LIBRARY}")
  profpython_record_origin(msgpack "${MSGPACK_INCLUDE_DIR}/msgpack/pack.h")
  target_include_directories(profpython::msgpack_headers INTERFACE "${MSGPACK_INCLUDE_DIR}")
  target_link_libraries(profpython::msgpack INTERFACE "${MSGPACK_LIBRARY}")
else()
  string(CONCAT msgpack_packages "libmsgpack-c-dev (Debian 13, Ubuntu 24.04), libmsgpack-dev "
    "(Debian 12, Ubuntu 22.04), msgpack-devel (Fedora) or msgpack-c (conda-forge)")
  profpython_fetch_release(msgpack
    URL https://github.com/msgpack/msgpack-c/releases/download/c-4.0.0/msgpack-c-4.0.0.tar.gz
    SHA256 420fe35e7572f2a168d17e660ef981a589c9cbe77faa25eb34a520e1fcc032c8
    PACKAGES "${msgpack_packages}")
  profpython_add_msgpack_release("${MSGPACK_SOURCE_DIR}")
endif()
