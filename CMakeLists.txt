cmake_minimum_required(VERSION 3.25)
project(bark VERSION 0.1.0 DESCRIPTION "Kafka's log as Unix commands, with no broker" LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
option(BUILD_TESTING "Build the tests, which need doctest and bats" OFF)
option(BARK_WERROR "Treat warnings as errors" OFF)

include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)

add_subdirectory(lib)
add_subdirectory(cmd)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
