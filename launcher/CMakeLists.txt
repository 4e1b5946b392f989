if(SKBUILD)
  set(BUILD_IS_WHEEL ON)
else()
  set(build_tree ${PROJECT_BINARY_DIR})
endif()
set(private_folder ${PROJECT_BINARY_DIR}/${PROFPYTHON_PRIVATE_DIR})

# Everything that needs no interpreter.
add_library(profpython_launcher STATIC
  message.c
  ${PROFPYTHON_PLATFORM}/host.c
  ${PROFPYTHON_PLATFORM}/path.c
  entry/attach_entry.c
  entry/supervisor.c
  handoff/${PROFPYTHON_PLATFORM}/command.c
  handoff/${PROFPYTHON_PLATFORM}/handoff.c
  plan/interpreter.c
  plan/options.c
  plan/plan.c
  plan/python_search.c
  plan/run_lookup.c
  plan/ticket.c
  plan/${PROFPYTHON_PLATFORM}/installation.c
  plan/${PROFPYTHON_PLATFORM}/layout.c
  run/output_path.c
  run/run_entry.c
  run/run_start.c)
target_include_directories(profpython_launcher PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(profpython_launcher PUBLIC profpython_runtime_base)

add_library(profpython_embed OBJECT
  embed/embed.c embed/startup_hook.c embed/${PROFPYTHON_PLATFORM}/program_config.c)
target_link_libraries(profpython_embed PUBLIC profpython_launcher)

include(${PROFPYTHON_PLATFORM}.cmake)
add_dependencies(profpython profpython_preload profpython-aggregator)
add_executable(profpython-attach attach/main.c)
target_link_libraries(profpython-attach PRIVATE profpython_attach profpython_command profpython_launcher)
set_target_properties(profpython-attach PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<1:${private_folder}>)
add_dependencies(profpython profpython-attach)
install(TARGETS profpython-attach RUNTIME DESTINATION ${PROFPYTHON_PRIVATE_DIR})
set_target_properties(profpython_preload PROPERTIES
  PREFIX "" SUFFIX "" OUTPUT_NAME ${runtime_file} LIBRARY_OUTPUT_DIRECTORY $<1:${private_folder}>)
configure_file(build_settings.h.in ${PROJECT_BINARY_DIR}/generated/launcher/build_settings.h @ONLY)

install(TARGETS profpython RUNTIME DESTINATION bin)
install(TARGETS profpython_preload LIBRARY DESTINATION ${PROFPYTHON_PRIVATE_DIR})
