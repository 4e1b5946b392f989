# profpython::zlib, which compresses exports and long profiles.

include(Dependency)

profpython_add_plain_library(zlib
  HEADER zlib.h
  LIBRARY z
  URL https://github.com/madler/zlib/releases/download/v1.3.2/zlib-1.3.2.tar.gz
  SHA256 bb329a0a2cd0274d05519d61c667c062e06990d72e125ee2dfa8de64f0119d16
  SOURCES adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c
  PACKAGES "zlib1g-dev (Debian, Ubuntu), or zlib-devel and zlib-static (Fedora)")
