# Runs as a wheel is installed. Copies into `folder` the shared libraries that `program` needs, but
# for the C library's and the project's own, and adds each to the file `origins`.

find_program(patchelf patchelf REQUIRED)
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${program}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|m|pthread|rt|iberty-demangle)\\.so")
foreach(library IN LISTS libraries)
  get_filename_component(file_name "${library}" NAME)
  get_filename_component(name "${library}" NAME_WE)
  get_filename_component(real_file "${library}" REALPATH)
  file(INSTALL "${real_file}" DESTINATION "${folder}" RENAME "${file_name}")
  execute_process(COMMAND "${patchelf}" --set-rpath $ORIGIN "${folder}/${file_name}"
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "patchelf could not make ${file_name} find the libraries beside it.")
  endif()
  file(APPEND "${origins}" "${name} ${real_file}\n")
endforeach()
