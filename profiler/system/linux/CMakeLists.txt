target_sources(profpython_system PRIVATE proc_file.c)
