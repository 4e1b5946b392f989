foreach(subject IN ITEMS credit frameworks labels long_runs memory narrowing own_code roles screen stacks_view time_split uncertainty views
                         wait_causes wait_wording)
  profpython_add_unit_test(NAME test_report_${subject}
    SOURCES test_${subject}.c rendering.c ../model/draft.c
    LIBRARIES profpython_report)
endforeach()
profpython_add_unit_test(NAME test_report_findings_view
  SOURCES test_findings_view.c rendering.c ../findings/plot.c ../model/draft.c
  LIBRARIES profpython_report)
