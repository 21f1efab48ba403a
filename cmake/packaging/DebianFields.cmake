# Run by cpack. Debian wants a package to name the sources of what it links statically, so that it
# can be rebuilt when one of them gets a security fix.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()

execute_process(COMMAND ${CPACK_BARK_COMPILER} -print-file-name=libstdc++.a
                OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
set(archives ${CPACK_BARK_LIBRARIES} ${runtime})
list(FILTER archives INCLUDE REGEX "[.]a$")
foreach(archive IN LISTS archives)
  file(REAL_PATH ${archive} archive)
  execute_process(COMMAND dpkg-query --search ${archive} OUTPUT_VARIABLE owner
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE ": .*" "" owner "${owner}")
  execute_process(
    COMMAND dpkg-query --show [[--showformat=${source:Package} (= ${source:Version})]] ${owner}
    OUTPUT_VARIABLE source COMMAND_ERROR_IS_FATAL ANY)
  list(APPEND sources "${source}")
endforeach()
list(REMOVE_DUPLICATES sources)
list(SORT sources)
list(JOIN sources ", " all)
# Built-Using is for those whose licence demands that their source stay available.
list(FILTER sources INCLUDE REGEX "^(nettle|libcsv) ")

# CPack has no variable for these fields, so they ride on the line after another.
set(CPACK_DEBIAN_PACKAGE_PRIORITY "optional\nStatic-Built-Using: ${all}")
if(sources)
  list(JOIN sources ", " sources)
  string(APPEND CPACK_DEBIAN_PACKAGE_PRIORITY "\nBuilt-Using: ${sources}")
endif()
