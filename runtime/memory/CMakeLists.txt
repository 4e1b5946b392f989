target_sources(profpython_runtime PRIVATE
  allocations.c
  block_table.c
  byte_stream.c
  heap.c
  memory.c
  python_hooks.c
  site_account.c
  site_index.c
  ../python/allocator_facts.c
  ${PROFPYTHON_PLATFORM}/native_hooks.c)
if(PROFPYTHON_PLATFORM STREQUAL "linux")
  target_sources(profpython_runtime PRIVATE
    linux/mapping_hooks.c
    linux/mapping_table.c
    linux/mapping_watch.c
    linux/redirection.c
    linux/scan_budget.c
    linux/touchers.c)
endif()
if(PROFPYTHON_SANITIZE)
  # ASan calls realloc in each new thread before it has cleared that thread's stack. A stack's key
  # may be read from frames of the machine stack that have been unwound.
  set_source_files_properties(allocations.c byte_stream.c ${PROFPYTHON_PLATFORM}/native_hooks.c
    ../python/stack_key.c
    TARGET_DIRECTORY profpython_runtime PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)
endif()
