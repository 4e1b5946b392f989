add_library(profpython_secrets STATIC
  masker.c
  named_value.c
  rules.c
  scan.c
  secret_name.c
  shapes.c
  value.c)
target_link_libraries(profpython_secrets PUBLIC profpython_containers)
