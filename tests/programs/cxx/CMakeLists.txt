enable_language(CXX)
get_directory_property(options COMPILE_OPTIONS)
list(FILTER options EXCLUDE REGEX "-prototypes$")
set_directory_properties(PROPERTIES COMPILE_OPTIONS "${options}")

add_executable(scopes scopes.cpp)
target_compile_options(scopes PRIVATE -std=c++11)
target_link_libraries(scopes PRIVATE hilprof_firmware)
add_dependencies(e2e_host_cxx scopes)
