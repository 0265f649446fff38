cmake_minimum_required(VERSION 3.22)
project(hilprof VERSION 0.1.0 LANGUAGES C)

option(HILPROF_TESTS "Build the tests and benchmarks" ON)
option(HILPROF_WERROR "Treat warnings as errors" OFF)
set(HILPROF_SANITIZE "" CACHE STRING "Sanitizers for host code, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

set(HILPROF_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
    -Wmissing-prototypes -Wformat=2 -Wundef -Wvla)
if(HILPROF_WERROR)
  list(APPEND HILPROF_WARNINGS -Werror)
endif()
add_compile_options(${HILPROF_WARNINGS})
add_compile_definitions(_GNU_SOURCE)
if(HILPROF_SANITIZE)
  add_compile_options(-fsanitize=${HILPROF_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HILPROF_SANITIZE})
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(nanopb CONFIG REQUIRED)

add_subdirectory(host)
add_subdirectory(agent)
if(HILPROF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
