# profpython and its runtime library, on Linux.

set(runtime_file libprofpython-runtime.so)
set(attach_file profpython-attach)
target_sources(profpython_launcher PRIVATE handoff/linux/group_witness.c handoff/linux/plan_entry.c)

# Every build has this library: a linked launcher too is hosted by any interpreter but its own.
add_library(profpython_preload MODULE entry/linux/preload_main.c handoff/linux/receiver.c)
target_link_libraries(profpython_preload PRIVATE profpython_embed profpython_runtime)
target_link_options(profpython_preload PRIVATE LINKER:--no-undefined LINKER:-z,now)

if(PROFPYTHON_EMBEDDING STREQUAL "linked")
  add_library(profpython_absent_libpython MODULE entry/absent_libpython.c)
  set_target_properties(profpython_absent_libpython PROPERTIES
    PREFIX "" SUFFIX "" OUTPUT_NAME ${PROFPYTHON_LIBPYTHON_SONAME}
    LIBRARY_OUTPUT_DIRECTORY ${private_folder}/absent)
  install(TARGETS profpython_absent_libpython LIBRARY DESTINATION ${PROFPYTHON_PRIVATE_DIR}/absent)

  add_executable(profpython entry/linked_main.c)
  add_dependencies(profpython profpython_absent_libpython)
  target_link_libraries(profpython PRIVATE profpython_embed profpython_runtime
    -Wl,--push-state,--no-as-needed profpython::libpython -Wl,--pop-state)
  # The old kind of search path also serves extension modules: conda's need conda's libstdc++.
  target_link_options(profpython PRIVATE LINKER:--disable-new-dtags LINKER:-z,now)
  set_target_properties(profpython PROPERTIES
    ENABLE_EXPORTS ON
    BUILD_WITH_INSTALL_RPATH ON
    INSTALL_RPATH "${PROFPYTHON_LIBPYTHON_DIR};$ORIGIN/../${PROFPYTHON_PRIVATE_DIR}/absent")
  target_link_options(profpython PRIVATE "LINKER:-rpath,${PROFPYTHON_LIBPYTHON_DIR}")
else()
  add_executable(profpython entry/hosted_main.c)
  # It only decides and execs, so loading a C library would be most of its cost, in every worker.
  include(Musl)
  if(PROFPYTHON_HAS_MUSL AND NOT PROFPYTHON_SANITIZE AND NOT PROFPYTHON_FUZZ)
    profpython_link_musl(profpython profpython_launcher)
  else()
    target_link_libraries(profpython PRIVATE profpython_launcher)
  endif()
endif()
