# profpython.exe and its runtime library, on Windows.

set(runtime_file profpython-runtime.dll)
set(attach_file profpython-attach.exe)
target_sources(profpython_launcher PRIVATE
  handoff/windows/redirect.c handoff/windows/wrapper.c plan/windows/installed_script.c)
target_link_libraries(profpython_launcher PUBLIC bcrypt)

add_library(profpython_preload MODULE entry/windows/runtime_library.c)
target_link_libraries(profpython_preload PRIVATE profpython_embed profpython_runtime)

add_executable(profpython entry/hosted_main.c)
target_link_libraries(profpython PRIVATE profpython_launcher profpython_command)
# CPython's limits on recursion assume no less stack than python.exe has, in every thread.
target_link_options(profpython PRIVATE $<IF:$<BOOL:${MSVC}>,/STACK:4000000,-Wl$<COMMA>--stack=4000000>)
