set(runtime ${PROJECT_SOURCE_DIR}/runtime)
profpython_add_unit_test(NAME test_memory_sampling
  SOURCES test_sampling.c
    ${runtime}/memory/block_table.c
    ${runtime}/memory/byte_stream.c
    ${runtime}/memory/site_account.c
    ${runtime}/system/${PROFPYTHON_PLATFORM}/pages.c
  LIBRARIES profpython_runtime_logic profpython_system)
profpython_add_unit_test(NAME test_memory_recording
  SOURCES test_recording.c ../aggregator/scratch.c
  LIBRARIES profpython_recording)
profpython_add_unit_test(NAME test_memory_loading
  SOURCES test_loading.c ../model/draft.c
  LIBRARIES profpython_model)
if(PROFPYTHON_PLATFORM STREQUAL "linux")
  profpython_add_unit_test(NAME test_memory_mappings
    SOURCES test_mappings.c
      ${runtime}/memory/linux/mapping_table.c
      ${runtime}/memory/linux/scan_budget.c
      ${runtime}/memory/site_account.c
      ${runtime}/system/linux/pages.c
      ${runtime}/system/linux/quiet_fork.c
      ${runtime}/system/linux/sandbox.c
    LIBRARIES profpython_runtime_logic profpython_system)
endif()
