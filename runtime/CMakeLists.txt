# What the launcher needs too, before there is an interpreter.
add_library(profpython_runtime_base STATIC
  stream/exit_summary.c
  stream/run_link.c
  system/console_warning.c
  system/${PROFPYTHON_PLATFORM}/console.c
  system/${PROFPYTHON_PLATFORM}/thread_identity.c)
target_link_libraries(profpython_runtime_base PUBLIC profpython_system)

# What needs neither an interpreter nor the system, and so can be tested alone.
add_library(profpython_runtime_logic STATIC
  accounting/await_account.c
  accounting/await_choice.c
  accounting/await_policy.c
  accounting/poll_plan.c
  accounting/record_budget.c
  accounting/retry_loop.c
  accounting/thread_account.c
  accounting/tick_phase.c
  accounting/wait_filter.c
  accounting/worker_account.c
  libraries/route_regex.c
  pools/job_table.c
  python/layout.c
  python/layout_table.c
  python/line_table.c
  sink/observation_queue.c
  stream/await_sender.c
  stream/outbox.c
  stream/sample_batch.c
  stream/sent_index.c
  threads/thread_table.c)
target_link_libraries(profpython_runtime_logic PUBLIC profpython_format)

# What reads an interpreter and streams what it finds, in this process or in a watcher of another.
add_library(profpython_runtime_readers STATIC
  libraries/known_code.c
  libraries/library_reader.c
  libraries/request_reader.c
  libraries/route_finder.c
  libraries/template_reader.c
  pools/callable_reader.c
  pools/pool_reader.c
  python/activity_reader.c
  python/asyncio_tasks.c
  python/code_reader.c
  python/coroutine_reader.c
  python/dict_reader.c
  python/entry_reader.c
  python/frame_walker.c
  python/gil_reader.c
  python/greenlet_reader.c
  python/greenlet_stack.c
  python/greenlet_tasks.c
  python/greenlet_watch.c
  python/jit_reader.c
  python/label_reader.c
  python/object_reader.c
  python/python_api.c
  python/python_build.c
  python/running_task.c
  python/stack_key.c
  python/string_reader.c
  python/task_library.c
  python/task_lists.c
  python/task_registry.c
  python/task_set.c
  python/thread_state.c
  python/trio_tasks.c
  python/value_path.c
  python/value_reader.c
  sink/sink.c
  sink/task_sender.c
  sink/thread_name.c
  sink/wait_sender.c
  sources/poll_source.c
  sources/task_scan.c
  stream/code_cache.c
  stream/connection.c
  stream/stack_table.c
  stream/stream.c
  system/lock.c
  system/${PROFPYTHON_PLATFORM}/hidden_descriptor.c
  system/${PROFPYTHON_PLATFORM}/loaded_code.c
  system/${PROFPYTHON_PLATFORM}/pages.c
  system/${PROFPYTHON_PLATFORM}/wait_word.c
  waits/${PROFPYTHON_PLATFORM}/wait_target.c)
target_link_libraries(profpython_runtime_readers PUBLIC
  profpython_libraries profpython_runtime_base profpython_runtime_logic ${CMAKE_DL_LIBS})

# Objects, since nothing refers to the hooks and an archive would drop them.
add_library(profpython_runtime OBJECT
  process_events.c
  runtime.c
  runtime_state.c
  wait_events.c
  hooks/${PROFPYTHON_PLATFORM}/thread_hooks.c
  python/python_events.c
  sampler/rest.c
  sampler/sampler.c
  sources/event_source.c
  sources/${PROFPYTHON_PLATFORM}/open_wait_source.c
  sources/remote_walk.c
  sources/timer_source.c
  sources/wait_source.c
  system/${PROFPYTHON_PLATFORM}/cpu_timer.c
  system/${PROFPYTHON_PLATFORM}/hidden_thread.c
  system/${PROFPYTHON_PLATFORM}/safe_memory.c
  system/${PROFPYTHON_PLATFORM}/thread_probe.c)
find_package(Threads REQUIRED)
target_link_libraries(profpython_runtime PUBLIC profpython_runtime_readers Threads::Threads)
add_subdirectory(native)
include(${PROFPYTHON_PLATFORM}.cmake)

add_subdirectory(attach)
add_subdirectory(attach/search)
add_subdirectory(memory)
add_subdirectory(module)
