add_executable(fuzz_record_decoder fuzz_record_decoder.c)
target_link_libraries(fuzz_record_decoder PRIVATE profpython_format)

add_executable(fuzz_profile_reader fuzz_profile_reader.c)
target_link_libraries(fuzz_profile_reader PRIVATE profpython_report)

foreach(fuzzer IN ITEMS fuzz_record_decoder fuzz_profile_reader)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()
