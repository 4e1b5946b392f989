if(NOT WIN32)
  profpython_add_unit_test(NAME test_kernel SOURCES test_kernel.c LIBRARIES profpython_system)
endif()
