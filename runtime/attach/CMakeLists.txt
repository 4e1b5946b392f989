# The watchers of --prof-attach and their leader. Objects, since they stand in for parts of the
# runtime that the readers' archive refers to.
add_library(profpython_attach OBJECT
  code_check.c
  stand_ins.c
  target_interpreter.c
  target_labels.c
  target_tasks.c
  target_walk.c
  thread_finder.c
  watched_tree.c
  watcher.c
  ${PROFPYTHON_PLATFORM}/block_link.c
  ${PROFPYTHON_PLATFORM}/target_pools.c
  ${PROFPYTHON_PLATFORM}/target_process.c
  ${PROFPYTHON_PLATFORM}/watcher_host.c
  waits/${PROFPYTHON_PLATFORM}/target_waits.c)
target_link_libraries(profpython_attach PUBLIC
  profpython_attach_search profpython_containers profpython_process_scan profpython_runtime_readers)
if(WIN32)
  target_sources(profpython_attach PRIVATE
    ../system/windows/cpu_timer.c ../system/windows/system_call.c ../system/windows/thread_probe.c)
else()
  target_sources(profpython_attach PRIVATE
    linux/target_threads.c
    waits/joined_child.c
    waits/lock_holders.c
    waits/lock_reader.c
    waits/value_stack.c
    waits/linux/futex_target.c
    waits/linux/semaphore_key.c
    waits/linux/system_call.c)
endif()
