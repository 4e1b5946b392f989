target_sources(profpython_system PRIVATE
  descriptor_passing.c elf_program.c kernel.c proc_file.c proc_pid.c process_descriptor.c)
