profpython_add_unit_test(NAME test_record_codec
  SOURCES test_record_codec.c
  LIBRARIES profpython_format profpython::msgpack)
