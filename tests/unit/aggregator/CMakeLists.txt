foreach(subject IN ITEMS fork_storm local_packages pausing profile_writer program source_choice source_path source_store source_text translator wait_writer)
  profpython_add_unit_test(NAME test_aggregator_${subject}
    SOURCES test_${subject}.c scratch.c
    LIBRARIES profpython_recording)
endforeach()
