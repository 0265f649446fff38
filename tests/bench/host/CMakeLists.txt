# The programs that host_bench.c times: one driver, built around each tracer's markers.
add_executable(timed_hilprof driver.c hilprof.c)
target_link_libraries(timed_hilprof PRIVATE hilprof_firmware)
target_include_directories(timed_hilprof PRIVATE ${PROJECT_SOURCE_DIR})
add_dependencies(bench_host timed_hilprof)

pkg_check_modules(LTTNG_UST QUIET IMPORTED_TARGET lttng-ust)
if(LTTNG_UST_FOUND)
  add_executable(timed_lttng driver.c lttng.c)
  target_link_libraries(timed_lttng PRIVATE PkgConfig::LTTNG_UST)
  target_include_directories(timed_lttng PRIVATE ${PROJECT_SOURCE_DIR})
  add_dependencies(bench_host timed_lttng)
endif()
