add_library(profpython_containers STATIC array.c block_walk.c intern_table.c)
target_link_libraries(profpython_containers PUBLIC profpython_format)
