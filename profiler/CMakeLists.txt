# What the launcher and the runtime share with the programs outside: no dependency but libc.
add_library(profpython_format STATIC
  format/checksum.c
  format/hash.c
  format/record_decoder.c
  format/record_encoder.c
  format/record_schema.c)
target_link_libraries(profpython_format PRIVATE profpython::msgpack_headers)

add_library(profpython_system STATIC
  system/run_request.c
  system/${PROFPYTHON_PLATFORM}/clock.c
  system/${PROFPYTHON_PLATFORM}/proc_file.c
  system/${PROFPYTHON_PLATFORM}/process_info.c
  system/${PROFPYTHON_PLATFORM}/profile_file.c
  system/${PROFPYTHON_PLATFORM}/run_pipe.c
  system/${PROFPYTHON_PLATFORM}/spool.c)
target_link_libraries(profpython_system PUBLIC profpython_format)

add_subdirectory(containers)
add_subdirectory(model)
add_subdirectory(report)
add_subdirectory(aggregator)
