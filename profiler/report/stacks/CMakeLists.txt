target_sources(profpython_report PRIVATE
  shown_frames.c
  thread_states.c)
