target_sources(profpython_system PRIVATE elf_program.c kernel.c proc_file.c proc_pid.c)
