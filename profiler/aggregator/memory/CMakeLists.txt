target_sources(profpython_recording PRIVATE
  heap_book.c
  memory_watch.c
  process_heap.c
  resident_sum.c
  resident_watch.c
  ${PROFPYTHON_PLATFORM}/memory_view.c)
