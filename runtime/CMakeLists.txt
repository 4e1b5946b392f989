# What the launcher needs too, before there is an interpreter.
add_library(profpython_runtime_base STATIC
  stream/farewell.c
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
  python/line_table.c
  sampling/sample_queue.c
  sampling/thread_account.c
  sampling/thread_table.c
  stream/ledger.c
  stream/outbox.c
  stream/sent_index.c)
target_link_libraries(profpython_runtime_logic PUBLIC profpython_format)

# Objects, since nothing refers to the hooks and an archive would drop them.
add_library(profpython_runtime OBJECT
  runtime.c
  hooks/${PROFPYTHON_PLATFORM}/thread_hooks.c
  python/activity_reader.c
  python/call_kind.c
  python/code_reader.c
  python/coroutine_reader.c
  python/entry_reader.c
  python/frame_walker.c
  python/gil_reader.c
  python/object_reader.c
  python/python_build.c
  python/python_events.c
  python/task_reader.c
  python/task_registry.c
  python/thread_state.c
  sampling/look_source.c
  sampling/recording.c
  sampling/remote_walk.c
  sampling/sampler.c
  sampling/timer_source.c
  sources/task_scan.c
  stream/code_cache.c
  stream/connection.c
  stream/stack_table.c
  system/lock.c
  system/${PROFPYTHON_PLATFORM}/cpu_timer.c
  system/${PROFPYTHON_PLATFORM}/hidden_descriptor.c
  system/${PROFPYTHON_PLATFORM}/hidden_thread.c
  system/${PROFPYTHON_PLATFORM}/loaded_code.c
  system/${PROFPYTHON_PLATFORM}/pages.c
  system/${PROFPYTHON_PLATFORM}/safe_memory.c
  system/${PROFPYTHON_PLATFORM}/thread_probe.c
  system/${PROFPYTHON_PLATFORM}/wait_word.c)
find_package(Threads REQUIRED)
target_link_libraries(profpython_runtime PUBLIC
  profpython_runtime_base profpython_runtime_logic profpython::python_headers Threads::Threads
  ${CMAKE_DL_LIBS})
add_subdirectory(native)
include(${PROFPYTHON_PLATFORM}.cmake)

add_subdirectory(memory)
add_subdirectory(module)
