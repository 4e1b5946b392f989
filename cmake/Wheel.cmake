# Lays out a wheel. The install() rules between these two calls name bin/ and lib/profpython/, as
# for any prefix. In a wheel the first becomes the environment's scripts, and the second its data,
# which installers put at ../lib/profpython from there.

include(Dependency)

function(profpython_begin_wheel)
  if(SKBUILD)
    install(CODE "set(CMAKE_INSTALL_PREFIX [[${SKBUILD_DATA_DIR}]])")
  endif()
endfunction()

# Lists where the code of other projects came from, for tools/packaging to add their licences, and
# bundles the shared libraries.
function(profpython_install_third_party)
  if(MINGW)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libmingw32.a
      OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    get_filename_component(runtime "${runtime}" REALPATH)
    profpython_record_origin(mingw-w64 "${runtime}")
  endif()
  get_property(origins GLOBAL PROPERTY PROFPYTHON_ORIGINS)
  install(CODE "
    set(origins [[${SKBUILD_METADATA_DIR}/origins.txt]])
    file(WRITE \"\${origins}\" [[${origins}]])")
  if(NOT PROFPYTHON_NATIVE_OBSTACLE)
    install(CODE "
      set(program [[$<TARGET_FILE:profpython-aggregator>]])
      set(folder [[${SKBUILD_DATA_DIR}/${PROFPYTHON_PRIVATE_DIR}]])")
    install(SCRIPT ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bundle_libraries.cmake)
  endif()
endfunction()

function(profpython_end_wheel)
  if(SKBUILD)
    profpython_install_third_party()
    install(CODE "
      file(COPY [[${SKBUILD_DATA_DIR}/bin/]] DESTINATION [[${SKBUILD_SCRIPTS_DIR}]])
      file(REMOVE_RECURSE [[${SKBUILD_DATA_DIR}/bin]])")
  endif()
endfunction()
