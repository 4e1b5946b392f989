add_executable(fuzz_record_decoder fuzz_record_decoder.c)
target_link_libraries(fuzz_record_decoder PRIVATE profpython_format)

add_executable(fuzz_profile_reader fuzz_profile_reader.c)
target_link_libraries(fuzz_profile_reader PRIVATE profpython_report)

add_executable(fuzz_target_memory fuzz_target_memory.c)
target_link_libraries(fuzz_target_memory PRIVATE profpython_attach)
target_link_options(fuzz_target_memory PRIVATE
  LINKER:--wrap=target_memory_read,--wrap=target_memory_read_spans)
target_compile_definitions(fuzz_target_memory PRIVATE
  BUILD_PYTHON="${Python3_EXECUTABLE}" TARGET_PROGRAM="${CMAKE_CURRENT_SOURCE_DIR}/waiting_threads.py")

foreach(fuzzer IN ITEMS fuzz_record_decoder fuzz_profile_reader fuzz_target_memory)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()
