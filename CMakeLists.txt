cmake_minimum_required(VERSION 3.18...3.31)
project(profpython VERSION 0.1.0 LANGUAGES C)

option(PROFPYTHON_BUILD_TESTS "Build the unit tests, which need cmocka" OFF)
option(PROFPYTHON_WERROR "Treat compiler warnings as errors" OFF)
option(PROFPYTHON_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(PROFPYTHON_FUZZ "Build the libFuzzer targets, which need Clang" OFF)
set(PROFPYTHON_EMBED auto CACHE STRING "How CPython is embedded: auto, linked or hosted")
set_property(CACHE PROFPYTHON_EMBED PROPERTY STRINGS auto linked hosted)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(PROFPYTHON_PRIVATE_DIR lib/profpython)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(Platform)
include(PythonInterpreter)
include(PythonEmbedding)
include(Sanitizers)
include(Libuv)
include(Msgpack)
include(Utf8proc)
include(Zlib)
include(Minizip)
include(Elfutils)

# What follows applies to the project's own code, and not to a library fetched above.
include(Warnings)
include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(${PROFPYTHON_PLATFORM_DEFINITIONS} PROFPYTHON_VERSION="${PROJECT_VERSION}")

# The build tree has the layout of an installation. $<1:...> keeps Visual Studio from adding a folder
# for the configuration.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)

include(Wheel)
profpython_begin_wheel()
add_subdirectory(profiler)
add_subdirectory(runtime)
add_subdirectory(launcher)
add_subdirectory(manual)
profpython_end_wheel()

if(PROFPYTHON_BUILD_TESTS OR PROFPYTHON_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
