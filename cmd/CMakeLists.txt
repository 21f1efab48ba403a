file(GLOB commands CONFIGURE_DEPENDS *.cpp)
file(GLOB framework CONFIGURE_DEPENDS cli/*.cpp)
add_executable(bark ${commands} ${framework})
set_source_files_properties(${commands} PROPERTIES UNITY_GROUP commands)
set_source_files_properties(${framework} PROPERTIES UNITY_GROUP cli)
# CLI11 alone takes as long to compile as a whole folder, and seldom has to be compiled again.
set_source_files_properties(cli/option_values.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(bark PROPERTIES
  UNITY_BUILD_MODE GROUP RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

target_compile_definitions(bark PRIVATE BARK_VERSION="${PROJECT_VERSION}")
target_include_directories(bark PRIVATE .)
target_link_libraries(bark PRIVATE bark_lib CLI11::CLI11)
if(NOT BARK_SANITIZE)
  # Loading the shared C++ library would take longer than appending a record.
  target_link_options(bark PRIVATE -static-libstdc++ -static-libgcc)
endif()
