target_sources(profpython_report PRIVATE
  code_hints.c
  deadlocks.c
  graph_groups.c
  graph_links.c
  hangs.c
  lock_taking.c
  lost_workers.c
  stack_facts.c
  wait_graph.c)
