# The framework. Whoever links it provides the command table, all_commands().
file(GLOB framework CONFIGURE_DEPENDS cli/*.cpp)
add_library(bark_cli STATIC ${framework})
# CLI11 alone takes as long to compile as a whole folder, and seldom has to be compiled again.
set_source_files_properties(cli/option_values.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(bark_cli PUBLIC .)
target_link_libraries(bark_cli PUBLIC bark_lib PRIVATE CLI11::CLI11)

file(GLOB commands CONFIGURE_DEPENDS *.cpp)
add_executable(bark ${commands})
set_target_properties(bark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(bark PRIVATE BARK_VERSION="${PROJECT_VERSION}")
target_link_libraries(bark PRIVATE bark_cli)
if(NOT BARK_SANITIZE)
  # Loading the shared C++ library would take longer than appending a record.
  target_link_options(bark PRIVATE -static-libstdc++ -static-libgcc)
endif()
