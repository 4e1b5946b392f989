foreach(name await_account await_simulation pace record_budget retry_loop thread_account worker_account)
  profpython_add_unit_test(NAME test_${name} SOURCES test_${name}.c
    LIBRARIES profpython_runtime_logic)
endforeach()
profpython_add_unit_test(NAME test_simulated_threads SOURCES test_simulated_threads.c scheduler.c
  LIBRARIES profpython_runtime_logic)
