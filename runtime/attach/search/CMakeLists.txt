# Whoever links this defines `python`, of runtime/python/python_api.h.
add_library(profpython_attach_search STATIC
  image_scan.c
  interpreter_search.c
  runtime_state.c
  static_objects.c
  string_hash.c
  target_status.c
  ${PROFPYTHON_PLATFORM}/loaded_image.c
  ${PROFPYTHON_PLATFORM}/target_memory.c
  ${PROFPYTHON_PLATFORM}/target_obstacle.c)
if(NOT WIN32)
  target_sources(profpython_attach_search PRIVATE linux/access_rules.c)
endif()
target_link_libraries(profpython_attach_search PUBLIC profpython_runtime_logic profpython_system)
