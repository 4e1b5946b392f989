target_sources(profpython_report PRIVATE
  glyph.c
  hosts.c
  phrases.c
  lines_view.c
  processes_view.c
  screen.c
  summary_view.c
  table.c
  text_report.c
  tree_view.c
  view_parts.c)
