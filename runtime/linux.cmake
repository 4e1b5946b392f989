# The runtime's files that only Linux has.
target_sources(profpython_runtime_base PRIVATE
  adoption/linux/adoption.c
  adoption/linux/program_file.c
  system/linux/descriptor_table.c
  system/linux/page_probe.c
  system/linux/quiet_fork.c
  system/linux/sandbox.c)
target_sources(profpython_runtime_readers PRIVATE
  python/lock_stamp.c
  python/mutex_watch.c
  sources/linux/pool_key.c
  system/linux/prompt_wakes.c
  system/linux/thread_text.c
  waits/linux/call_objects.c
  waits/linux/descriptor_notes.c
  waits/linux/descriptor_target.c
  waits/linux/socket_target.c)
target_sources(profpython_runtime PRIVATE
  hooks/linux/blocking_hooks.c
  hooks/linux/confinement_hooks.c
  hooks/linux/crash_watch.c
  hooks/linux/descriptor_hooks.c
  hooks/linux/exec_hooks.c
  hooks/linux/exit_hooks.c
  hooks/linux/fork_hooks.c
  hooks/linux/handover_hooks.c
  hooks/linux/interrupt_watch.c
  hooks/linux/lookup_hooks.c
  hooks/linux/reap_hooks.c
  hooks/linux/retry_hooks.c
  hooks/linux/semaphore_hooks.c
  hooks/linux/signal_hooks.c
  hooks/linux/spawn_hooks.c
  hooks/linux/task_limit.c
  hooks/linux/transfer_hooks.c
  sources/linux/submission_source.c
  sources/linux/worker_source.c
  system/linux/interruption.c
  system/linux/libc_next.c
  system/linux/thread_clock.c
  waits/linux/lock_target.c
  waits/linux/semaphore.c)
target_link_libraries(profpython_runtime_readers PUBLIC profpython_descriptors)
# Its `dlsym` must end in a jump, in every kind of build, and runs before a sanitizer is ready.
set_source_files_properties(hooks/linux/lookup_hooks.c PROPERTIES
  COMPILE_OPTIONS "-O2;-foptimize-sibling-calls;-fno-sanitize=all;-fno-lto")
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(versions ${CMAKE_CURRENT_SOURCE_DIR}/hooks/linux/x86_64.version-script)
  target_link_options(profpython_runtime INTERFACE LINKER:--version-script=${versions})
endif()
