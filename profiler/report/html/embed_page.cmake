# Joins the files in the folder PAGE into one page, and writes that to OUTPUT as C.
#
# A page that is one file cannot import modules. So each module becomes a function that is called
# once, after those that it imports, and its exports become constants that all modules see. That
# takes three rules: imports are named and not renamed, `export` starts a declaration, and no two
# modules export the same name.
cmake_minimum_required(VERSION 3.18...3.31)

set(import_pattern "\nimport {[^}]*} from \"([^\"]+)\"")
set(export_pattern "\nexport (const|function|class) ([A-Za-z0-9_]+)")

function(add_module path)
  get_property(is_added GLOBAL PROPERTY "added ${path}")
  if(is_added)
    return()
  endif()
  set_property(GLOBAL PROPERTY "added ${path}" TRUE)
  file(READ "${path}" code)
  get_filename_component(folder "${path}" DIRECTORY)

  string(REGEX MATCHALL "${import_pattern}" imports "\n${code}")
  list(TRANSFORM imports REPLACE "${import_pattern}" "\\1")
  foreach(import IN LISTS imports)
    get_filename_component(import "${import}" ABSOLUTE BASE_DIR "${folder}")
    add_module("${import}")
  endforeach()

  string(REGEX MATCHALL "${export_pattern}" names "\n${code}")
  list(TRANSFORM names REPLACE "${export_pattern}" "\\2")
  list(JOIN names ", " names)
  string(REGEX REPLACE "${import_pattern};" "" code "\n${code}")
  string(REPLACE "\nexport " "\n" code "${code}")
  set_property(GLOBAL APPEND_STRING PROPERTY script
               "const {${names}} = (() => {${code}return {${names}};\n})();\n")
endfunction()

# Sets `result` to the elements of an array. Compilers limit the length of a string.
function(write_bytes text result)
  string(HEX "${text}" digits)
  string(REPEAT "." 32 row)
  string(REGEX REPLACE "(${row})" "\\1\n" digits "${digits}")
  string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${digits}")
  set(${result} "${bytes}" PARENT_SCOPE)
endfunction()

add_module("${PAGE}/main.js")
get_property(script GLOBAL PROPERTY script)

file(GLOB sheets "${PAGE}/style/*.css")
foreach(sheet IN LISTS sheets)
  file(READ "${sheet}" rules)
  string(APPEND style "${rules}")
endforeach()

file(READ "${PAGE}/index.html" page)
string(REPLACE "@STYLE@" "${style}" page "${page}")
string(REPLACE "@SCRIPT@" "${script}" page "${page}")
write_bytes("${page}" page_bytes)
file(READ "${CMAKE_CURRENT_LIST_DIR}/page.c.in" source)
string(REPLACE "@PAGE_BYTES@" "${page_bytes}" source "${source}")
file(WRITE "${OUTPUT}" "${source}")
