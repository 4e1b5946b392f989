foreach(name line_table raw_stack route_regex sample_batch)
  profpython_add_unit_test(NAME test_${name} SOURCES test_${name}.c
    LIBRARIES profpython_runtime_logic)
endforeach()
profpython_add_unit_test(NAME test_code_cache
  SOURCES test_code_cache.c ${PROJECT_SOURCE_DIR}/runtime/stream/code_cache.c
  LIBRARIES profpython_runtime_logic)

# On Windows, waiting needs the rest of the runtime, and no spool is offered.
if(NOT WIN32)
  set(system ${PROJECT_SOURCE_DIR}/runtime/system)
  profpython_add_unit_test(NAME test_lock
    SOURCES test_lock.c ${system}/lock.c ${system}/linux/wait_word.c
    LIBRARIES profpython_system)
  find_package(Threads REQUIRED)
  profpython_add_unit_test(NAME test_spool SOURCES test_spool.c
    LIBRARIES profpython_system Threads::Threads)
  profpython_add_unit_test(NAME test_semaphore
    SOURCES test_semaphore.c ${system}/../waits/linux/semaphore.c ${system}/../python/lock_stamp.c
    LIBRARIES profpython_system Threads::Threads)
endif()
