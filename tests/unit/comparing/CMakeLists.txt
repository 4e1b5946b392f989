foreach(subject IN ITEMS diff live)
  profpython_add_unit_test(NAME test_report_${subject}
    SOURCES test_${subject}.c ../report/rendering.c ../model/draft.c
    LIBRARIES profpython_report)
endforeach()
