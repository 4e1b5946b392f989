set(runtime_file libprofpython-runtime.so)
if(SKBUILD)
  set(BUILD_IS_WHEEL ON)
else()
  set(build_tree ${PROJECT_BINARY_DIR})
endif()
configure_file(build_settings.h.in ${PROJECT_BINARY_DIR}/generated/launcher/build_settings.h @ONLY)
set(private_folder ${PROJECT_BINARY_DIR}/${PROFPYTHON_PRIVATE_DIR})

# Everything that needs no interpreter.
add_library(profpython_launcher STATIC
  message.c
  ${PROFPYTHON_PLATFORM}/path.c
  entry/supervisor.c
  entry/${PROFPYTHON_PLATFORM}/command.c
  entry/${PROFPYTHON_PLATFORM}/group_witness.c
  entry/${PROFPYTHON_PLATFORM}/handoff.c
  plan/options.c
  plan/plan.c
  plan/${PROFPYTHON_PLATFORM}/installation.c
  plan/${PROFPYTHON_PLATFORM}/interpreter.c
  run/output_path.c
  run/run_entry.c
  run/run_lookup.c
  run/run_start.c
  run/ticket.c
  run/${PROFPYTHON_PLATFORM}/host.c)
target_include_directories(profpython_launcher PUBLIC ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(profpython_launcher PUBLIC profpython_runtime_base)

add_library(profpython_embed OBJECT embed/embed.c embed/startup_hook.c)
target_link_libraries(profpython_embed PUBLIC profpython_launcher profpython::python_headers)

# Every build has this library: a linked launcher too is hosted by any interpreter but its own.
# With no-undefined, a symbol of CPython that python_api.h does not make weak is an error.
add_library(profpython_preload MODULE entry/${PROFPYTHON_PLATFORM}/preload_main.c)
target_link_libraries(profpython_preload PRIVATE profpython_embed profpython_runtime)
target_link_options(profpython_preload PRIVATE LINKER:--no-undefined LINKER:-z,now)
set_target_properties(profpython_preload PROPERTIES
  PREFIX "" SUFFIX "" OUTPUT_NAME ${runtime_file} LIBRARY_OUTPUT_DIRECTORY ${private_folder})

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
  target_link_libraries(profpython PRIVATE profpython_launcher)

  # It only decides and execs, so loading libc would be most of its cost, in every worker.
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_LINK_OPTIONS -static)
  check_c_source_compiles("int main(void) { return 0; }" PROFPYTHON_CAN_LINK_STATIC)
  if(PROFPYTHON_CAN_LINK_STATIC AND NOT PROFPYTHON_SANITIZE AND NOT PROFPYTHON_FUZZ)
    target_link_options(profpython PRIVATE -static)
  endif()
endif()
add_dependencies(profpython profpython_preload profpython-aggregator)

install(TARGETS profpython RUNTIME DESTINATION bin)
install(TARGETS profpython_preload LIBRARY DESTINATION ${PROFPYTHON_PRIVATE_DIR})
