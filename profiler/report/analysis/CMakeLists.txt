target_sources(profpython_report PRIVATE
  analysis.c
  call_tree.c
  code_index.c
  credit.c
  hot_spots.c
  known_code.c
  label_lines.c
  label_totals.c
  launches.c
  library_calls.c
  line_hosts.c
  own_code.c
  program.c
  roles.c
  run_tree.c
  task_names.c)
