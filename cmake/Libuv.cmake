# profpython::libuv: static where possible, and always in a wheel.

include(Dependency)
find_package(Threads REQUIRED)

set(libuv_files libuv_a.a libuv.a)
if(NOT SKBUILD)
  list(APPEND libuv_files libuv.so)
endif()
if(NOT PROFPYTHON_FETCH AND NOT WIN32)
  profpython_find_library(LIBUV HEADER uv.h FILES ${libuv_files})
endif()

add_library(profpython::libuv INTERFACE IMPORTED)
if(LIBUV_LIBRARY AND LIBUV_INCLUDE_DIR AND NOT PROFPYTHON_FETCH)
  message(STATUS "libuv: ${LIBUV_LIBRARY}")
  profpython_record_origin(libuv "${LIBUV_LIBRARY}")
  target_include_directories(profpython::libuv INTERFACE "${LIBUV_INCLUDE_DIR}")
  target_link_libraries(profpython::libuv
    INTERFACE "${LIBUV_LIBRARY}" Threads::Threads ${CMAKE_DL_LIBS} rt)
else()
  profpython_fetch_release(libuv
    URL https://dist.libuv.org/dist/v1.51.0/libuv-v1.51.0.tar.gz
    SHA256 5f0557b90b1106de71951a3c3931de5e0430d78da1d9a10287ebc7a3f78ef8eb
    PACKAGES "libuv1-dev (Debian, Ubuntu), or libuv-devel and libuv-static (Fedora)")
  set(LIBUV_BUILD_SHARED OFF CACHE INTERNAL "")
  add_subdirectory("${LIBUV_SOURCE_DIR}" _deps/libuv-build EXCLUDE_FROM_ALL)
  target_compile_options(uv_a PRIVATE -w)
  target_include_directories(profpython::libuv SYSTEM INTERFACE "${LIBUV_SOURCE_DIR}/include")
  target_link_libraries(profpython::libuv INTERFACE uv_a)
endif()
