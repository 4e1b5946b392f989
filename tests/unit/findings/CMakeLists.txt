foreach(subject IN ITEMS faults graph health loops stops)
  profpython_add_unit_test(NAME test_findings_${subject}
    SOURCES test_${subject}.c plot.c ../model/draft.c
    LIBRARIES profpython_report)
endforeach()
