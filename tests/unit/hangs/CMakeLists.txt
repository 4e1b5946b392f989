foreach(subject IN ITEMS deadlocks lost_workers)
  profpython_add_unit_test(NAME test_hangs_${subject}
    SOURCES test_${subject}.c scene.c ../report/rendering.c ../model/draft.c
    LIBRARIES profpython_report)
endforeach()
