target_sources(profpython_report PRIVATE
  amounts.c
  fields.c
  line_waits.c
  predictions.c
  processes.c
  tasks.c
  threads.c)
