# How the runtime and the aggregator name what a descriptor is open on. No dependency but libc.
if(PROFPYTHON_PLATFORM STREQUAL "linux")
  add_library(profpython_descriptors STATIC linux/file_identity.c linux/socket_name.c)
  target_link_libraries(profpython_descriptors PUBLIC profpython_system)
endif()
