profpython_add_unit_test(NAME test_native_stacks
  SOURCES test_native_stacks.c ../aggregator/scratch.c
  LIBRARIES profpython_recording)

if(NOT PROFPYTHON_NATIVE_OBSTACLE)
  foreach(subject IN ITEMS library_file symbol_name)
    profpython_add_unit_test(NAME test_native_${subject}
      SOURCES test_${subject}.c ../aggregator/scratch.c
      LIBRARIES profpython_recording)
  endforeach()
endif()
