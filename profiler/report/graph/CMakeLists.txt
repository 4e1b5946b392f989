target_sources(profpython_report PRIVATE
  edges.c
  gil.c
  graph.c
  guessed_links.c
  lanes.c
  locks.c
  machine.c
  nodes.c
  path.c
  pools.c
  replay.c
  scenario.c
  task_links.c
  thread_links.c)
