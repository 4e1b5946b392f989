target_sources(profpython_report PRIVATE
  changes.c
  diff_json.c
  diff_text.c
  growth.c
  matching.c)
