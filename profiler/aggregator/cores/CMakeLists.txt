target_sources(profpython_recording PRIVATE
  core_watch.c
  ${PROFPYTHON_PLATFORM}/usable_cores.c)
