# What the launcher and the runtime share with the programs outside: no dependency but libc.
add_library(profpython_format STATIC
  format/checksum.c
  format/hash.c
  format/record_decoder.c
  format/record_encoder.c
  format/record_schema.c)
target_link_libraries(profpython_format PRIVATE profpython::msgpack_headers)

add_library(profpython_libraries STATIC
  libraries/known_values.c
  libraries/known_waits.c
  libraries/known_wrappers.c
  libraries/libraries.c)

add_library(profpython_system STATIC
  system/run_request.c
  system/${PROFPYTHON_PLATFORM}/clock.c
  system/${PROFPYTHON_PLATFORM}/process_info.c
  system/${PROFPYTHON_PLATFORM}/profile_file.c
  system/${PROFPYTHON_PLATFORM}/run_pipe.c
  system/${PROFPYTHON_PLATFORM}/spool_sharing.c
  system/spool.c)
target_link_libraries(profpython_system PUBLIC profpython_format)

# What a command that users type links, so that its `main` gets UTF-8 arguments on every system.
add_library(profpython_command INTERFACE)
target_link_libraries(profpython_command INTERFACE profpython_system)
add_subdirectory(system/${PROFPYTHON_PLATFORM})

add_subdirectory(containers)
add_subdirectory(descriptors)
add_subdirectory(secrets)
add_subdirectory(files)
add_subdirectory(model)
add_subdirectory(project)
add_subdirectory(report)
target_link_libraries(profpython-report PRIVATE profpython_command)
add_subdirectory(aggregator)
add_subdirectory(native)
