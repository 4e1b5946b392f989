# Lays out a wheel. The install() rules between these two calls name bin/ and lib/profpython/, as
# for any prefix. In a wheel the first becomes the environment's scripts, and the second its data,
# which installers put at ../lib/profpython from there.

function(profpython_begin_wheel)
  if(SKBUILD)
    install(CODE "set(CMAKE_INSTALL_PREFIX [[${SKBUILD_DATA_DIR}]])")
  endif()
endfunction()

function(profpython_end_wheel)
  if(SKBUILD)
    install(CODE "
      file(COPY [[${SKBUILD_DATA_DIR}/bin/]] DESTINATION [[${SKBUILD_SCRIPTS_DIR}]])
      file(REMOVE_RECURSE [[${SKBUILD_DATA_DIR}/bin]])")
  endif()
endfunction()
