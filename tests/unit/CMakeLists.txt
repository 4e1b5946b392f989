include(Dependency)
profpython_find_library(CMOCKA HEADER cmocka.h FILES cmocka)
if(NOT CMOCKA_LIBRARY OR NOT CMOCKA_INCLUDE_DIR)
  message(FATAL_ERROR "The unit tests need cmocka. Install libcmocka-dev (Debian, Ubuntu) or "
                      "libcmocka-devel (Fedora).")
endif()

# profpython_add_unit_test(NAME name SOURCES file... [LIBRARIES target...])
#
# One cmocka program. The target, the executable and the CTest test are all called NAME.
function(profpython_add_unit_test)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "NAME" "SOURCES;LIBRARIES")
  add_executable(${arg_NAME} ${arg_SOURCES})
  target_include_directories(${arg_NAME} SYSTEM PRIVATE "${CMOCKA_INCLUDE_DIR}")
  target_link_libraries(${arg_NAME} PRIVATE ${arg_LIBRARIES} "${CMOCKA_LIBRARY}")
  set_target_properties(${arg_NAME} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  add_test(NAME ${arg_NAME} COMMAND ${arg_NAME})
  set_tests_properties(${arg_NAME} PROPERTIES TIMEOUT 300)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder "${suite}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
