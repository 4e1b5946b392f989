add_library(profpython_model STATIC
  bytes.c
  code_loader.c
  definition_index.c
  history.c
  joined_reader.c
  label_loader.c
  label_names.c
  leaks.c
  measure.c
  memory.c
  memory_loader.c
  part.c
  profile.c
  profile_edges.c
  profile_error.c
  profile_reader.c
  run_loader.c
  sample_loader.c
  stack_time_table.c
  time_window.c
  window_loader.c
  totals.c
  unseen_time.c)
target_link_libraries(profpython_model PUBLIC profpython_containers)
