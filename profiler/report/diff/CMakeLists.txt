target_sources(profpython_report PRIVATE matching.c)
