file(GLOB_RECURSE page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
add_custom_command(
  OUTPUT page.c
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page -DOUTPUT=page.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake
  DEPENDS embed_page.cmake page.c.in ${page_files}
  VERBATIM)

# A generated file can only be a source of a target in its own folder.
add_library(profpython_html_page STATIC ${CMAKE_CURRENT_BINARY_DIR}/page.c)

target_sources(profpython_report PRIVATE
  code_data.c
  html_report.c
  packed.c
  prediction_data.c
  process_data.c
  profile_data.c
  sample_data.c
  span_data.c
  stack_data.c
  task_data.c
  wait_data.c)
target_link_libraries(profpython_report PRIVATE profpython_html_page)
