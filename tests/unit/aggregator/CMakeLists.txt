foreach(subject IN ITEMS program source_path source_store source_text translator)
  profpython_add_unit_test(NAME test_aggregator_${subject}
    SOURCES test_${subject}.c scratch.c
    LIBRARIES profpython_recording)
endforeach()
