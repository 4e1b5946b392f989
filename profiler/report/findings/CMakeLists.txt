target_sources(profpython_report PRIVATE
  blame.c
  extent.c
  findings.c
  gil.c
  imbalance.c
  losses.c
  oversubscription.c
  serial_phase.c
  serial_steps.c
  serialization.c
  study.c
  thread_intervals.c
  time_bins.c
  worker_startup.c
  workers.c)
