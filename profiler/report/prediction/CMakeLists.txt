target_sources(profpython_report PRIVATE
  path_rows.c
  predictor.c
  scalable_workers.c
  worker_curve.c)
if(NOT WIN32)
  target_link_libraries(profpython_report PUBLIC m)
endif()
