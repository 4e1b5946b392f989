foreach(subject IN ITEMS bad_input last_stack reading selection tasks totals unseen_time versions waits)
  profpython_add_unit_test(NAME test_model_${subject}
    SOURCES test_${subject}.c draft.c
    LIBRARIES profpython_model)
endforeach()
