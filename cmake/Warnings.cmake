add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes)
if(PROFPYTHON_WERROR)
  add_compile_options(-Werror)
endif()
