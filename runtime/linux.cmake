# The runtime's files that only Linux has.
target_sources(profpython_runtime_base PRIVATE
  adoption/linux/adoption.c
  adoption/linux/program_file.c
  system/linux/descriptor_table.c
  system/linux/page_probe.c
  system/linux/quiet_fork.c
  system/linux/sandbox.c)
target_sources(profpython_runtime PRIVATE
  hooks/linux/confinement_hooks.c
  hooks/linux/exec_hooks.c
  hooks/linux/exit_hooks.c
  hooks/linux/fork_hooks.c
  hooks/linux/handover_hooks.c
  hooks/linux/signal_hooks.c
  hooks/linux/spawn_hooks.c
  hooks/linux/wait_hooks.c
  system/linux/interruption.c
  system/linux/libc_next.c
  system/linux/thread_clock.c)
