add_library(profpython_model STATIC
  bytes.c
  definition_index.c
  history.c
  label_names.c
  leaks.c
  measure.c
  memory.c
  profile.c
  profile_error.c
  reading/code_loader.c
  reading/joined_reader.c
  reading/label_loader.c
  reading/loaded_run.c
  reading/memory_loader.c
  reading/part.c
  reading/profile_edges.c
  reading/profile_reader.c
  reading/run_closer.c
  reading/run_loader.c
  reading/sample_loader.c
  reading/unseen_time.c
  reading/window_loader.c
  stack_time_table.c
  time_window.c
  totals.c)
target_link_libraries(profpython_model PUBLIC profpython_containers)
