# simulated_system.c defines the clocks and the kernel's views, so the real ones are not linked.
profpython_add_unit_test(NAME test_processes_simulated
  SOURCES test_simulated.c machine.c simulated_server.c simulated_system.c ../model/draft.c
  LIBRARIES profpython_recording profpython_model)
