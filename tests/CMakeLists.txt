pkg_check_modules(CUNIT REQUIRED IMPORTED_TARGET cunit)

file(GLOB support CONFIGURE_DEPENDS support/*.c)
drop_optional_sources(support)
add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC hilprof_agent hilprof_firmware PkgConfig::CUNIT)
target_compile_definitions(test_support PUBLIC
  TEST_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TEST_BUILD_DIR="${PROJECT_BINARY_DIR}")

# FOLDER/NAME_test.c becomes the test FOLDER.NAME, labelled FOLDER.
foreach(folder unit e2e conformance)
  file(GLOB files CONFIGURE_DEPENDS ${folder}/*_test.c)
  drop_optional_sources(files)
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "_test$" "" name ${name})
    add_executable(${folder}_${name} ${file})
    target_link_libraries(${folder}_${name} PRIVATE test_support)
    add_test(NAME ${folder}.${name} COMMAND ${folder}_${name})
    set_tests_properties(${folder}.${name} PROPERTIES
                         LABELS ${folder} SKIP_RETURN_CODE 77 TIMEOUT 300)
    if(NOT folder STREQUAL unit)
      add_dependencies(${folder}_${name} hilprof boards)
    endif()
  endforeach()
endforeach()

set_property(TEST e2e.perfetto e2e.arrows APPEND PROPERTY LABELS heavy)
if(HILPROF_A2A3)
  set_property(TEST conformance.a2a3_arrows APPEND PROPERTY LABELS heavy)
endif()
set_property(TEST e2e.boards e2e.enclosure e2e.porting e2e.ports APPEND PROPERTY LABELS heavy)
set_property(TEST e2e.soak APPEND PROPERTY LABELS heavy build)
set_property(TEST e2e.crash APPEND PROPERTY LABELS heavy)
set_property(TEST e2e.build APPEND PROPERTY LABELS build)
add_custom_target(thread_tests)
foreach(name host_threads links threads)
  set_property(TEST e2e.${name} APPEND PROPERTY LABELS threads)
  add_dependencies(thread_tests e2e_${name})
endforeach()

add_subdirectory(firmware)

# bench/NAME_bench.c becomes the program tests/bench_NAME, which ./dev bench runs.
file(GLOB files CONFIGURE_DEPENDS bench/*_bench.c)
drop_optional_sources(files)
foreach(file ${files})
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "_bench$" "" name ${name})
  add_executable(bench_${name} ${file})
  target_link_libraries(bench_${name} PRIVATE test_support)
endforeach()

add_subdirectory(programs)
