target_sources(profpython_report PRIVATE
  binary.c
  chrome.c
  chrome_samples.c
  chrome_tasks.c
  chrome_waits.c
  collapsed.c
  firefox.c
  firefox_tables.c
  gzip.c
  pprof.c
  pstats.c
  source.c
  speedscope.c
  tally.c
  time_parts.c
  track.c
  unique_ids.c)
target_link_libraries(profpython_report PRIVATE profpython::zlib)
