pkg_check_modules(HOST_LIBRARIES REQUIRED IMPORTED_TARGET
                  libzstd zlib libdeflate liblzma libarchive yajl openblas lapacke)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
drop_optional_sources(sources)
add_library(hilprof_host STATIC ${sources})
set_target_properties(hilprof_host PROPERTIES OUTPUT_NAME hilprof)
target_include_directories(hilprof_host PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(hilprof_host PUBLIC PkgConfig::HOST_LIBRARIES
                      nanopb::protobuf-nanopb-static Threads::Threads m)
