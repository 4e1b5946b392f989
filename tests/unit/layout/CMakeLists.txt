add_test(NAME test_include_circles
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/include_circles.py ${PROJECT_SOURCE_DIR})
