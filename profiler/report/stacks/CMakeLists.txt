target_sources(profpython_report PRIVATE
  shown_frames.c
  stack_groups.c
  stack_wording.c
  thread_states.c)
