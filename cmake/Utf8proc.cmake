# profpython::utf8proc, which decodes UTF-8 and knows the widths of characters in any locale.

include(Dependency)

profpython_add_plain_library(utf8proc
  HEADER utf8proc.h
  LIBRARY utf8proc
  URL https://github.com/JuliaStrings/utf8proc/archive/v2.11.3.tar.gz
  SHA256 abfed50b6d4da51345713661370290f4f4747263ee73dc90356299dfc7990c78
  SOURCES utf8proc.c
  DEFINITIONS UTF8PROC_STATIC
  PACKAGES "libutf8proc-dev (Debian, Ubuntu) or utf8proc-devel (Fedora)")
