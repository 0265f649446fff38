# add_firmware(NAME SOURCE...) builds a program for the board that this build is for.
function(add_firmware name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE board)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${BOARD_OUTPUT})
endfunction()

if(CMAKE_CROSSCOMPILING)
  set(BOARD_OUTPUT ${PROJECT_BINARY_DIR} CACHE INTERNAL "")
  if(NOT BOARD_FOLDER)
    set(BOARD_FOLDER ${HILPROF_BOARD})
  endif()
  add_library(board OBJECT ${BOARD_FOLDER}/board.c common/${BOARD_FAMILY}.c)
  target_compile_definitions(board PUBLIC BOARD_HAS_TIMER=$<BOOL:${BOARD_HAS_TIMER}>
                             PRIVATE ${BOARD_DEFINITIONS})
  if(-ffreestanding IN_LIST BOARD_FLAGS)
    target_sources(board PRIVATE common/freestanding/string.c)
    target_link_options(board INTERFACE -nolibc)
  endif()
  target_link_options(board INTERFACE -nostartfiles -Wl,--gc-sections
                      "-T${CMAKE_CURRENT_SOURCE_DIR}/${BOARD_FOLDER}/memory.ld"
                      "-T${CMAKE_CURRENT_SOURCE_DIR}/common/${BOARD_FAMILY}.ld")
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
# reads. It is left out if its compiler or nanopb's sources are missing. The target `boards` has the
# two that most tests use, `all_boards` has every one, and board_NAME has one.
include(ExternalProject)
add_custom_target(boards ALL)
add_custom_target(all_boards)
add_custom_target(board_native)
add_dependencies(board_native demo)
add_dependencies(boards demo)
add_dependencies(all_boards boards)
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
    BUILD_ALWAYS ON
    EXCLUDE_FROM_ALL ON)
  add_dependencies(all_boards board_${name})
  if(name STREQUAL mps2-an385)
    add_dependencies(boards board_${name})
  endif()
endforeach()
