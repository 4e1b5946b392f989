# The runtime's files that only Windows has.
target_sources(profpython_runtime PRIVATE
  hooks/windows/process_hooks.c
  hooks/windows/python_imports.c
  system/windows/import_table.c
  system/windows/system_call.c
  system/windows/wait_note.c)
target_link_libraries(profpython_runtime PUBLIC synchronization)
# It tests for symbols that are weak on other systems.
set_source_files_properties(python/python_build.c PROPERTIES
  COMPILE_OPTIONS $<$<BOOL:${MINGW}>:-Wno-address>)
