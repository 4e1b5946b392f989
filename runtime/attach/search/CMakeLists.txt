# Whoever links this defines `python`, of runtime/python/python_api.h.
add_library(profpython_attach_search STATIC
  image_scan.c
  interpreter_check.c
  interpreter_search.c
  target_status.c
  ${PROFPYTHON_PLATFORM}/loaded_image.c
  ${PROFPYTHON_PLATFORM}/target_memory.c)
target_link_libraries(profpython_attach_search PUBLIC profpython_runtime_logic profpython_system)
