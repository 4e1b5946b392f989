# Links a program statically against musl, so that it starts without loading a C library. glibc could
# do the same, but its licence would then bind the whole program, and its start-up costs more.
#
#   PROFPYTHON_HAS_MUSL   whether profpython_link_musl can be used

include(Dependency)
include(CheckCSourceCompiles)

# Sets `sources` to those of a static library, and of the project's libraries that it links.
function(profpython_collect_sources library)
  get_target_property(folder ${library} SOURCE_DIR)
  get_target_property(files ${library} SOURCES)
  foreach(file IN LISTS files)
    get_filename_component(path "${file}" ABSOLUTE BASE_DIR "${folder}")
    list(APPEND sources "${path}")
  endforeach()
  get_target_property(needed ${library} LINK_LIBRARIES)
  list(FILTER needed INCLUDE REGEX "^profpython_")
  foreach(other IN LISTS needed)
    profpython_collect_sources(${other})
  endforeach()
  set(sources "${sources}" PARENT_SCOPE)
endfunction()

# Links `program` to a copy of `library` that is compiled with musl's headers.
function(profpython_link_musl program library)
  set(sources "")
  profpython_collect_sources(${library})
  list(REMOVE_DUPLICATES sources)
  set(copy ${library}_musl)
  add_library(${copy} STATIC ${sources})
  target_link_libraries(${copy} PRIVATE profpython::msgpack_headers)
  target_include_directories(${copy} PUBLIC $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${copy} PRIVATE _LARGEFILE64_SOURCE)
  # msgpack-c's headers and the kernel's lie among glibc's, which therefore come last.
  list(TRANSFORM CMAKE_C_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -idirafter OUTPUT_VARIABLE last)
  target_compile_options(${copy} PUBLIC -specs=${MUSL_SPECS} ${last})
  # The original gives the warnings, and musl's macros would add false ones.
  target_compile_options(${copy} PRIVATE -w)
  target_link_options(${copy} INTERFACE -specs=${MUSL_SPECS} -static)
  set_target_properties(${copy} ${program} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${program} PRIVATE ${copy})
  profpython_record_origin(musl "${MUSL_SPECS}")
endfunction()

function(profpython_find_musl)
  set(system ${CMAKE_SYSTEM_PROCESSOR}-linux-musl)
  find_file(MUSL_SPECS musl-gcc.specs
    PATHS /usr/lib/${system} /usr/${system}/lib64 /usr/lib/musl/lib NO_DEFAULT_PATH)
  if(MUSL_SPECS AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_FLAGS -specs=${MUSL_SPECS})
    set(CMAKE_REQUIRED_LINK_OPTIONS -static)
    check_c_source_compiles("int main(void) { return 0; }" PROFPYTHON_HAS_MUSL)
  endif()
endfunction()

profpython_find_musl()
