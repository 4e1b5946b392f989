target_sources(profpython_report PRIVATE
  findings.c)
