target_sources(profpython_report PRIVATE
  amounts.c
  fields.c
  processes.c
  threads.c)
