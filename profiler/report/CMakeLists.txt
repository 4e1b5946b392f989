add_library(profpython_report STATIC
  buffer.c
  descriptor_input.c
  exit_summary.c
  json_report.c
  json_text.c
  report.c)
target_link_libraries(profpython_report PUBLIC profpython_libraries profpython_model profpython::libuv)
add_subdirectory(analysis)
add_subdirectory(graph)
add_subdirectory(prediction)
add_subdirectory(findings)
add_subdirectory(hangs)
add_subdirectory(json)
add_subdirectory(stacks)
add_subdirectory(text)
add_subdirectory(diff)
add_subdirectory(export)
add_subdirectory(live)
add_subdirectory(html)

add_executable(profpython-report
  command/browser.c
  command/choice.c
  command/display.c
  command/files.c
  command/flush.c
  command/input.c
  command/main.c
  command/message.c
  command/option_table.c
  command/options.c
  command/output.c
  command/peek.c
  command/progress.c
  command/reading.c
  command/snapshot.c
  command/watch.c
  command/${PROFPYTHON_PLATFORM}/report_file.c
  command/${PROFPYTHON_PLATFORM}/terminal.c)
target_link_libraries(profpython-report
  PRIVATE profpython_project profpython_report profpython_system)
if(WIN32)
  set(opener "rundll32 url.dll,FileProtocolHandler")
else()
  set(opener xdg-open)
endif()
set_source_files_properties(command/browser.c
  PROPERTIES COMPILE_DEFINITIONS "SYSTEM_OPENER=\"${opener}\"")
install(TARGETS profpython-report RUNTIME DESTINATION bin)
