profpython_add_unit_test(NAME test_containers
  SOURCES test_containers.c
  LIBRARIES profpython_containers)
