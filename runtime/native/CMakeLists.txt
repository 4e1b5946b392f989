target_sources(profpython_runtime PRIVATE
  capture_sender.c
  library_table.c
  native_sampling.c
  stack_capture.c
  thread_pools.c
  ${PROFPYTHON_PLATFORM}/loader.c
  ${PROFPYTHON_PLATFORM}/machine.c)
