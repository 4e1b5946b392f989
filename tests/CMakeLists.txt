if(PROFPYTHON_BUILD_TESTS)
  add_subdirectory(unit)
endif()

if(PROFPYTHON_FUZZ)
  add_subdirectory(fuzz)

  # Builds every fuzzer, and no more of the product than they link.
  get_directory_property(fuzzers DIRECTORY fuzz BUILDSYSTEM_TARGETS)
  add_custom_target(fuzzers)
  add_dependencies(fuzzers ${fuzzers})
endif()
