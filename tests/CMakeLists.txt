find_package(doctest REQUIRED)

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(bark_test_support STATIC ${support})
target_include_directories(bark_test_support PUBLIC .)
set_source_files_properties(support/scratch.cpp PROPERTIES
  COMPILE_DEFINITIONS BARK_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(bark_test_support PUBLIC bark_lib doctest::doctest)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# One program for each folder of unit/, such as test_codec.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/*)
foreach(suite IN LISTS suites)
  file(GLOB sources CONFIGURE_DEPENDS unit/${suite}/*.cpp)
  add_executable(test_${suite} ${sources})
  target_link_libraries(test_${suite} PRIVATE bark_test_support)
  add_test(NAME unit.${suite} COMMAND test_${suite})
endforeach()

# One test for each file of cli/, such as cli.produce.
find_program(BATS bats REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS cli/*.bats)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME cli.${name} COMMAND ${BATS} --print-output-on-failure ${script})
  set_tests_properties(cli.${name} PROPERTIES ENVIRONMENT BARK=$<TARGET_FILE:bark>)
endforeach()
