target_sources(profpython_report PRIVATE
  blame.c
  cores.c
  crew.c
  findings.c
  gil.c
  imbalance.c
  known_steps.c
  losses.c
  moments.c
  oversubscription.c
  places.c
  serial_phase.c
  serialization.c
  sightings.c
  study.c
  worker_startup.c)
