# Man pages and shell completion. They are made from what the commands say in their help, and so
# from their tables of options. That takes commands that can run here.
if(CMAKE_CROSSCOMPILING OR WIN32 OR PROFPYTHON_SANITIZE OR PROFPYTHON_FUZZ)
  return()
endif()

set(share ${PROJECT_BINARY_DIR}/share)
set(outputs "")
foreach(command profpython profpython-report)
  set(files man/man1/${command}.1 bash-completion/completions/${command}
    zsh/site-functions/_${command})
  list(TRANSFORM files PREPEND ${share}/)
  add_custom_command(OUTPUT ${files}
    COMMAND ${Python3_EXECUTABLE} -I generate.py $<TARGET_FILE:${command}> ${PROJECT_VERSION}
      ${files}
    DEPENDS ${command} generate.py ${command}.1.in completion.bash.in completion.zsh.in
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  list(APPEND outputs ${files})
endforeach()
add_custom_target(manual ALL DEPENDS ${outputs})
install(DIRECTORY ${share}/ DESTINATION share)
