if(MSVC)
  add_compile_options(/W3 $<$<BOOL:${PROFPYTHON_WERROR}>:/WX>)
else()
  add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
    $<$<BOOL:${PROFPYTHON_WERROR}>:-Werror>)
endif()
if(MINGW)
  # Its isnan and isinf convert their argument in the branches that are not taken.
  add_compile_options(-Wno-float-conversion)
endif()
