target_sources(profpython_recording PRIVATE
  lock_claims.c
  wait_watch.c
  ${PROFPYTHON_PLATFORM}/blocked_call.c
  ${PROFPYTHON_PLATFORM}/blocker_search.c)
if(PROFPYTHON_PLATFORM STREQUAL "linux")
  target_sources(profpython_recording PRIVATE
    linux/child_search.c
    linux/lock_search.c
    linux/open_files.c
    linux/socket_table.c)
  target_link_libraries(profpython_recording PRIVATE profpython_descriptors)
endif()
