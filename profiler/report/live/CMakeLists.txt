target_sources(profpython_report PRIVATE
  live_totals.c
  live_view.c
  ranking.c)
