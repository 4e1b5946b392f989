add_library(profpython_report STATIC
  descriptor_input.c
  exit_summary.c)
target_link_libraries(profpython_report PUBLIC profpython_model profpython::libuv)
