# Resolves the option PROFPYTHON_EMBED. A shared libpython is slower than a static `python`, so
# `auto` links only where the interpreter's own executable runs on that library.
#
#   PROFPYTHON_EMBEDDING           linked or hosted
#
# Only when linked:
#
#   PROFPYTHON_LIBPYTHON_DIR
#   PROFPYTHON_LIBPYTHON_SONAME    such as libpython3.11.so.1.0
#   profpython::libpython

# Windows has one way only, whatever PROFPYTHON_EMBED says: the launcher loads Python's DLL.
if(WIN32)
  set(PROFPYTHON_EMBEDDING linked)
  string(REPLACE "." "" library_version "${python_ABI}")
  set(PROFPYTHON_LIBPYTHON_SONAME python${library_version}.dll)
  message(STATUS "Python ${PROFPYTHON_PYTHON_VERSION}: ${PROFPYTHON_PYTHON}")
  return()
endif()

if(PROFPYTHON_EMBED MATCHES "^(linked|hosted)$")
  set(PROFPYTHON_EMBEDDING ${PROFPYTHON_EMBED})
elseif(NOT PROFPYTHON_EMBED STREQUAL "auto")
  message(FATAL_ERROR "PROFPYTHON_EMBED is auto, linked or hosted, not '${PROFPYTHON_EMBED}'.")
elseif(python_RUNS_ON_LIBRARY)
  set(PROFPYTHON_EMBEDDING linked)
else()
  set(PROFPYTHON_EMBEDDING hosted)
endif()

if(PROFPYTHON_EMBEDDING STREQUAL "linked")
  if(NOT python_LIBRARY)
    message(FATAL_ERROR
      "${PROFPYTHON_PYTHON} has no shared libpython to link. Install libpython${python_ABI} "
      "(Debian, Ubuntu) or libpython (conda-forge), or configure with -DPROFPYTHON_EMBED=hosted, "
      "which needs none.")
  endif()
  get_filename_component(PROFPYTHON_LIBPYTHON_DIR "${python_LIBRARY}" DIRECTORY)
  get_filename_component(PROFPYTHON_LIBPYTHON_SONAME "${python_LIBRARY}" NAME)

  add_library(profpython::libpython SHARED IMPORTED)
  set_target_properties(profpython::libpython PROPERTIES
    IMPORTED_LOCATION "${python_LIBRARY}"
    IMPORTED_SONAME "${PROFPYTHON_LIBPYTHON_SONAME}")
endif()

message(STATUS "Python ${PROFPYTHON_PYTHON_VERSION}, ${PROFPYTHON_EMBEDDING}: ${PROFPYTHON_PYTHON}")
