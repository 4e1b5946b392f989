target_sources(profpython_recording PRIVATE
  address_space.c
  library_store.c
  unwinder.c)

if(PROFPYTHON_NATIVE_OBSTACLE)
  target_sources(profpython_recording PRIVATE absent/library_file.c)
else()
  target_sources(profpython_recording PRIVATE
    elf/elf_file.c
    elf/frame_rules.c
    elf/library_file.c
    elf/machine_code.c
    elf/symbol_table.c
    names/cython_name.c
    names/short_name.c
    names/symbol_name.c)
  target_link_libraries(profpython_recording PRIVATE profpython::elfutils)
  install(TARGETS profpython_demangler LIBRARY DESTINATION ${PROFPYTHON_PRIVATE_DIR})
  set_target_properties(profpython-aggregator PROPERTIES INSTALL_RPATH $ORIGIN)
  if(NOT SKBUILD)
    set_target_properties(profpython-aggregator PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  endif()
endif()
