if(NOT WIN32)
  foreach(name access_rules interpreter_search)
    profpython_add_unit_test(NAME test_${name} SOURCES test_${name}.c
      LIBRARIES profpython_attach_search ${CMAKE_DL_LIBS})
  endforeach()
  # The C library has the newer kind of hash table, so this program gets the older.
  target_link_options(test_interpreter_search PRIVATE -rdynamic LINKER:--hash-style=sysv)
endif()
