# add_firmware(NAME SOURCE...) builds a program for the board that this build is for.
function(add_firmware name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE board)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BOARD_OUTPUT})
endfunction()

if(CMAKE_CROSSCOMPILING)
  set(BOARD_OUTPUT ${PROJECT_BINARY_DIR} CACHE INTERNAL "")
  add_library(board OBJECT ${HILPROF_BOARD}/board.c common/${BOARD_FAMILY}.c)
  target_link_options(board INTERFACE -nostartfiles -Wl,--gc-sections
                      "SHELL:-T ${CMAKE_CURRENT_SOURCE_DIR}/${HILPROF_BOARD}/memory.ld"
                      "SHELL:-T ${CMAKE_CURRENT_SOURCE_DIR}/common/${BOARD_FAMILY}.ld")
else()
  set(HILPROF_BOARD native)
  set(BOARD_CORES 3)
  set(BOARD_SLOTS 4096)
  set(BOARD_OUTPUT ${PROJECT_BINARY_DIR}/boards/native CACHE INTERNAL "")
  add_library(board OBJECT native/board.c)
endif()
target_include_directories(board PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(board PUBLIC hilprof_firmware)
target_compile_definitions(board PUBLIC BOARD_NAME="${HILPROF_BOARD}" BOARD_CORES=${BOARD_CORES}
                           BOARD_SLOTS=${BOARD_SLOTS})

add_firmware(demo demo/main.c demo/kernels.c demo/network.c demo/queue.c)
if(CMAKE_CROSSCOMPILING)
  return()
endif()

# Each other board is a build of its own, in boards/NAME beside the description that `hilprof`
# reads. It is left out if its compiler or nanopb's sources are missing.
include(ExternalProject)
add_custom_target(boards ALL)
add_dependencies(boards demo)
file(GLOB descriptions CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */board.ini)
foreach(description ${descriptions})
  configure_file(${description} ${description} COPYONLY)
  get_filename_component(name ${description} DIRECTORY)
  if(name STREQUAL native)
    continue()
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${name}/CMakeLists.txt)
    add_subdirectory(${name})
    continue()
  endif()
  include(${name}/board.cmake)
  find_program(COMPILER_${BOARD_COMPILER} ${BOARD_COMPILER})
  if(NOT NANOPB_DIR OR NOT COMPILER_${BOARD_COMPILER})
    message(STATUS "Leaving out the board ${name}: it needs ${BOARD_COMPILER} and NANOPB_DIR")
    continue()
  endif()
  ExternalProject_Add(board_${name}
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${CMAKE_CURRENT_BINARY_DIR}/${name}
    PREFIX ${CMAKE_CURRENT_BINARY_DIR}/steps
    CMAKE_ARGS --log-level=WARNING -DHILPROF_BOARD=${name} -DNANOPB_DIR=${NANOPB_DIR}
               -DHILPROF_TESTS=${HILPROF_TESTS} -DHILPROF_WERROR=${HILPROF_WERROR}
    INSTALL_COMMAND ""
    BUILD_ALWAYS ON)
  add_dependencies(boards board_${name})
endforeach()
