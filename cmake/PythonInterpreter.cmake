# Asks the interpreter named by Python3_EXECUTABLE about itself, and refuses one that is not
# supported. CMake's FindPython3 is not used: it caches its answers, misses conda's libpython, and
# cannot tell whether `python` runs on that library. Nothing is cached here but the path, so that
# a build folder can be pointed at another interpreter.
#
#   PROFPYTHON_PYTHON            its sys.executable, which may be a venv's; in a wheel, the base
#   PROFPYTHON_BASE_PYTHON       the real file of the interpreter behind any venv
#   PROFPYTHON_PYTHON_VERSION    such as 3.11.7
#   PROFPYTHON_PYTHON_ABI        such as 3.11 or 3.14t
#
# Each NAME that describe_python.py prints becomes python_NAME.

set(PROFPYTHON_OLDEST_PYTHON 3.10)
set(PROFPYTHON_OLDEST_FREE_THREADED_PYTHON 3.13)
set(PROFPYTHON_NEWEST_PYTHON 3.15)

function(profpython_locate_python)
  if(Python3_EXECUTABLE MATCHES "[/\\]")
    # Giving the entry its type makes a relative path absolute.
    set(Python3_EXECUTABLE "${Python3_EXECUTABLE}" CACHE FILEPATH "")
    return()
  endif()
  set(name python3)
  if(Python3_EXECUTABLE)
    set(name "${Python3_EXECUTABLE}")
  elseif(WIN32)
    set(name python)
  endif()
  unset(Python3_EXECUTABLE CACHE)
  find_program(Python3_EXECUTABLE "${name}" PATHS ENV PATH NO_DEFAULT_PATH)
  if(NOT Python3_EXECUTABLE)
    message(FATAL_ERROR "There is no ${name} on PATH. Install python3-dev, or name an interpreter "
                        "with -DPython3_EXECUTABLE=PATH.")
  endif()
endfunction()

# Its input is an empty pipe, since under Wine it could not start on an inherited file.
function(profpython_ask_python answer)
  execute_process(
    COMMAND ${CMAKE_COMMAND} -E true
    COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${Python3_EXECUTABLE}" -E -s ${ARGN}
    RESULT_VARIABLE status
    OUTPUT_VARIABLE output
    ERROR_VARIABLE errors
    OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "Cannot run ${Python3_EXECUTABLE}: ${status}\n${errors}")
  endif()
  string(REGEX REPLACE "\r?\n" ";" lines "${output}")
  set(${answer} "${lines}" PARENT_SCOPE)
endfunction()

function(profpython_require_supported_python)
  # Unlike describe_python.py, this runs on any Python, however old.
  profpython_ask_python(answer -c [[
import platform, sys, sysconfig
print(platform.python_implementation())
print("%d.%d" % sys.version_info[:2])
print(bool(sysconfig.get_config_var("Py_GIL_DISABLED")))]])
  list(POP_BACK answer is_free_threaded version implementation)
  set(oldest ${PROFPYTHON_OLDEST_PYTHON})
  set(name "${implementation} ${version}")
  if(is_free_threaded)
    set(oldest ${PROFPYTHON_OLDEST_FREE_THREADED_PYTHON})
    set(name "free-threaded ${name}")
  endif()
  if(NOT implementation STREQUAL "CPython"
     OR version VERSION_LESS oldest
     OR version VERSION_GREATER PROFPYTHON_NEWEST_PYTHON)
    message(FATAL_ERROR
      "profpython does not support ${name} (${Python3_EXECUTABLE}). It needs CPython "
      "${PROFPYTHON_OLDEST_PYTHON} to ${PROFPYTHON_NEWEST_PYTHON}, or a free-threaded one from "
      "${PROFPYTHON_OLDEST_FREE_THREADED_PYTHON} on. Name one with -DPython3_EXECUTABLE=PATH.")
  endif()
endfunction()

function(profpython_describe_python)
  profpython_ask_python(facts "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/describe_python.py")
  foreach(fact IN LISTS facts)
    if(fact MATCHES "^([A-Z_]+)=(.*)$")
      set(python_${CMAKE_MATCH_1} "${CMAKE_MATCH_2}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

profpython_locate_python()
profpython_require_supported_python()
profpython_describe_python()

set(PROFPYTHON_PYTHON "${python_EXECUTABLE}")
set(PROFPYTHON_BASE_PYTHON "${python_BASE_EXECUTABLE}")
if(WIN32 AND NOT CMAKE_HOST_WIN32)
  # Wine shows the root of this machine as a drive.
  string(REGEX REPLACE "^Z:" "" python_EXECUTABLE "${python_EXECUTABLE}")
endif()

# A pyenv shim may lead elsewhere tomorrow: remember where it led.
set(Python3_EXECUTABLE "${python_EXECUTABLE}" CACHE FILEPATH "The interpreter to build for" FORCE)

set(PROFPYTHON_PYTHON_VERSION "${python_VERSION}")
set(PROFPYTHON_PYTHON_ABI "${python_ABI}")
if(SKBUILD)
  # A wheel outlives the environment that it was built in.
  set(PROFPYTHON_PYTHON "${PROFPYTHON_BASE_PYTHON}")
endif()

# The next build asks an upgraded interpreter again.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  "${CMAKE_CURRENT_LIST_DIR}/describe_python.py")
if(EXISTS "${PROFPYTHON_BASE_PYTHON}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROFPYTHON_BASE_PYTHON}")
endif()
