# Cross-compiles for 64-bit Windows with mingw. The target's interpreter describes itself under Wine.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)

# Python runs on the Universal C Runtime, and shares its environment and exit handlers with us.
# Debian's mingw links the older msvcrt.dll unless its specs say otherwise.
set(ucrt_specs "${CMAKE_BINARY_DIR}/ucrt.specs")
if(NOT EXISTS "${ucrt_specs}")
  execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpspecs OUTPUT_VARIABLE specs)
  string(REPLACE "-lmsvcrt" "-lucrt" specs "${specs}")
  file(WRITE "${ucrt_specs}" "${specs}")
endif()
set(CMAKE_C_FLAGS_INIT -D_UCRT)
# windows.h includes every vector intrinsic. None is used, and reading them takes GCC and clang-tidy
# about as long as all the rest, so these are the include guards of their x86intrin.h.
string(APPEND CMAKE_C_FLAGS_INIT " -D_X86INTRIN_H_INCLUDED -D__X86INTRIN_H")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-specs=\"${ucrt_specs}\" -static")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${CMAKE_EXE_LINKER_FLAGS_INIT}")

set(CMAKE_FIND_ROOT_PATH /usr/x86_64-w64-mingw32)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
