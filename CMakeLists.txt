cmake_minimum_required(VERSION 3.18)
project(profpython VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# The build tree has the layout of an installation.
set(PROFPYTHON_PLATFORM linux)
set(PROFPYTHON_PRIVATE_DIR lib/profpython)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE PROFPYTHON_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes)

add_library(profpython::msgpack_headers INTERFACE IMPORTED)
add_library(profpython::libuv INTERFACE IMPORTED)
target_link_libraries(profpython::libuv INTERFACE uv_a pthread dl)

add_subdirectory(profiler)
