# The options PROFPYTHON_SANITIZE and PROFPYTHON_FUZZ. Either makes the first finding fatal.

if(PROFPYTHON_SANITIZE OR PROFPYTHON_FUZZ)
  add_compile_options(
    -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer -g)
  add_link_options(-fsanitize=address,undefined)
endif()

if(PROFPYTHON_FUZZ)
  if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
    message(FATAL_ERROR "PROFPYTHON_FUZZ needs Clang: configure with -DCMAKE_C_COMPILER=clang.")
  endif()
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()
