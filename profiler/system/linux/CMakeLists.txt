target_sources(profpython_system PRIVATE kernel.c proc_file.c)
