target_sources(profpython_report PRIVATE
  amounts.c
  fields.c
  predictions.c
  processes.c
  threads.c)
