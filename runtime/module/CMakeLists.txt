file(READ finder.py finder)
string(HEX "exec(compile(r'''${finder}''', '<frozen profpython>', 'exec'))" finder_bytes)
string(REGEX REPLACE "(..)" "0x\\1," finder_bytes "${finder_bytes}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS finder.py)
configure_file(finder_source.h.in ${PROJECT_BINARY_DIR}/generated/runtime/module/finder_source.h
  @ONLY)

target_sources(profpython_runtime_logic PRIVATE label_table.c)
target_sources(profpython_runtime PRIVATE
  label_type.c
  module.c
  run_control.c
  ../python/frozen_modules.c)
target_include_directories(profpython_runtime PRIVATE ${PROJECT_BINARY_DIR}/generated)

# The finder loads this copy of the package in an environment that has none.
set(folder ${PROFPYTHON_PRIVATE_DIR}/site-packages)
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/python
  ${PROJECT_SOURCE_DIR}/python/profpython/*)
list(FILTER package_files EXCLUDE REGEX __pycache__)
foreach(file IN LISTS package_files)
  configure_file(${PROJECT_SOURCE_DIR}/python/${file} ${PROJECT_BINARY_DIR}/${folder}/${file}
    COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_SOURCE_DIR}/python/profpython DESTINATION ${folder}
  USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)
