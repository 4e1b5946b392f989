target_sources(profpython_system PRIVATE command_line.c native_api.c private_access.c wide_text.c)
target_link_libraries(profpython_system PUBLIC advapi32 ntdll)

target_sources(profpython_command INTERFACE
  ${CMAKE_CURRENT_SOURCE_DIR}/wide_main.c
  ${CMAKE_CURRENT_SOURCE_DIR}/command.$<IF:$<BOOL:${MSVC}>,manifest,rc>)
target_link_options(profpython_command INTERFACE $<IF:$<BOOL:${MSVC}>,/ENTRY:wmainCRTStartup,-municode>)
