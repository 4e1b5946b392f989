add_library(profpython_report STATIC
  analysis/analysis.c
  analysis/call_tree.c
  analysis/code_index.c
  analysis/credit.c
  analysis/hot_spots.c
  analysis/known_code.c
  analysis/launches.c
  analysis/program.c
  analysis/roles.c
  analysis/run_tree.c
  analysis/task_names.c
  buffer.c
  descriptor_input.c
  exit_summary.c
  json_report.c
  report.c
  text/glyph.c
  text/hosts.c
  text/labels.c
  text/lines_view.c
  text/processes_view.c
  text/screen.c
  text/summary_view.c
  text/table.c
  text/text_report.c
  text/tree_view.c
  text/view_parts.c)
target_link_libraries(profpython_report PUBLIC profpython_model profpython::libuv)
add_subdirectory(diff)

add_executable(profpython-report
  command/files.c
  command/flush.c
  command/input.c
  command/main.c
  command/message.c
  command/options.c
  command/output.c
  command/${PROFPYTHON_PLATFORM}/terminal.c)
target_link_libraries(profpython-report PRIVATE profpython_report profpython_system)
install(TARGETS profpython-report RUNTIME DESTINATION bin)
