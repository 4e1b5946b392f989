# Sets PROFPYTHON_PLATFORM, which names the folders that implement the system's headers.

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  set(PROFPYTHON_PLATFORM linux)
  set(PROFPYTHON_PLATFORM_DEFINITIONS _GNU_SOURCE)
elseif(CMAKE_SYSTEM_NAME STREQUAL "Windows" AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(AMD64|x86_64)$"
       AND CMAKE_SIZEOF_VOID_P EQUAL 8)
  set(PROFPYTHON_PLATFORM windows)
  set(PROFPYTHON_PLATFORM_DEFINITIONS _WIN32_WINNT=0x0A00 WIN32_LEAN_AND_MEAN NOMINMAX NOGDI)
else()
  message(FATAL_ERROR "profpython runs on Linux and on 64-bit x86 Windows, not on "
                      "${CMAKE_SYSTEM_NAME} for ${CMAKE_SYSTEM_PROCESSOR}.")
endif()

if(MSVC)
  # Atomics need Visual Studio 2022 17.5.
  add_compile_options(/utf-8 /experimental:c11atomics)
  list(APPEND PROFPYTHON_PLATFORM_DEFINITIONS _CRT_SECURE_NO_WARNINGS strcasecmp=_stricmp)
elseif(MINGW)
  enable_language(RC)
endif()
