target_sources(profpython_report PRIVATE
  ledger.c
  live_view.c
  ranking.c)
