# The runtime's files that only Windows has.
target_sources(profpython_runtime PRIVATE
  hooks/windows/process_hooks.c
  hooks/windows/python_imports.c
  hooks/windows/wait_hooks.c
  sources/windows/pool_sources.c
  system/windows/import_table.c
  system/windows/system_call.c
  system/windows/wait_note.c)
target_link_libraries(profpython_runtime_readers PUBLIC ntdll synchronization)
