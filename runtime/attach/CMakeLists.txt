# The watchers of --prof-attach and their leader. Objects, since they stand in for parts of the
# runtime that the readers' archive refers to.
add_library(profpython_attach OBJECT
  code_check.c
  stand_ins.c
  string_hash.c
  target_interpreter.c
  target_waits.c
  target_walk.c
  thread_finder.c
  watched_tree.c
  watcher.c
  ${PROFPYTHON_PLATFORM}/target_process.c
  ${PROFPYTHON_PLATFORM}/target_threads.c
  ${PROFPYTHON_PLATFORM}/watcher_host.c)
target_link_libraries(profpython_attach PUBLIC
  profpython_attach_search profpython_containers profpython_process_scan profpython_runtime_readers)
