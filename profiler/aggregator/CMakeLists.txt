# What the leader of --prof-attach needs too.
add_library(profpython_process_scan STATIC
  system/${PROFPYTHON_PLATFORM}/process_inspection.c
  system/${PROFPYTHON_PLATFORM}/process_list.c
  system/${PROFPYTHON_PLATFORM}/process_view.c)
target_link_libraries(profpython_process_scan PUBLIC profpython_system)

# All that needs no event loop, which is what the unit tests link.
add_library(profpython_recording STATIC
  bytes.c
  processes/process_table.c
  processes/profiled.c
  processes/scan_schedule.c
  processes/start_site.c
  processes/unprofiled.c
  recording/catalog.c
  recording/native_stacks.c
  recording/program.c
  recording/stack_index.c
  recording/stack_merger.c
  recording/task_writer.c
  recording/timeline.c
  recording/translator.c
  recording/wait_kind.c
  recording/wait_writer.c
  scan/process_source.c
  serving/fork_storm.c
  serving/pausing.c
  serving/session.c
  source/local_packages.c
  source/source_choice.c
  source/source_encoding.c
  source/source_file.c
  source/source_function.c
  source/source_path.c
  source/source_store.c
  source/source_text.c
  source/${PROFPYTHON_ZIP}/zip_archive.c
  system/${PROFPYTHON_PLATFORM}/codec.c
  system/${PROFPYTHON_PLATFORM}/file_rules.c
  system/${PROFPYTHON_PLATFORM}/process_root.c
  writer/compressor.c
  writer/profile_writer.c)
target_link_libraries(profpython_recording
  PUBLIC profpython_libraries profpython_model profpython_process_scan profpython::libuv)
target_link_libraries(profpython_recording
  PUBLIC profpython_files profpython_model PRIVATE profpython::minizip profpython::zlib)
if(PROFPYTHON_PLATFORM STREQUAL "linux")
  target_sources(profpython_recording PRIVATE system/linux/file_rights.c)
endif()
add_subdirectory(cores)
add_subdirectory(memory)
add_subdirectory(waits)

add_executable(profpython-aggregator
  main.c
  run.c
  serving/client.c
  serving/connection.c
  serving/descriptor_room.c
  serving/finish_reply.c
  serving/read_ahead.c
  serving/program_request.c
  serving/server.c
  setup.c
  system/${PROFPYTHON_PLATFORM}/daemon.c
  system/${PROFPYTHON_PLATFORM}/pipe_server.c
  system/${PROFPYTHON_PLATFORM}/pipe_shelf.c
  system/${PROFPYTHON_PLATFORM}/root_console.c)
target_link_libraries(profpython-aggregator
  PRIVATE profpython_project profpython_recording profpython_report)
set_target_properties(profpython-aggregator PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/${PROFPYTHON_PRIVATE_DIR}>)
install(TARGETS profpython-aggregator RUNTIME DESTINATION ${PROFPYTHON_PRIVATE_DIR})
