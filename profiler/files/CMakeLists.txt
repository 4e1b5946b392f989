add_library(profpython_files STATIC files.c)
target_link_libraries(profpython_files PUBLIC profpython_format profpython::libuv)
