foreach(name await_account ledger line_table raw_stack thread_account)
  profpython_add_unit_test(NAME test_${name} SOURCES test_${name}.c
    LIBRARIES profpython_runtime_logic)
endforeach()
