# Cross-compiles for the board HILPROF_BOARD, whose board.cmake names the compiler and its flags.
include(${CMAKE_CURRENT_LIST_DIR}/${HILPROF_BOARD}/board.cmake)
set(CMAKE_SYSTEM_NAME Generic-ELF)
set(CMAKE_C_COMPILER ${BOARD_COMPILER})
list(JOIN BOARD_FLAGS " " flags)
set(CMAKE_C_FLAGS "${flags} -ffunction-sections -fdata-sections" CACHE STRING "")
set(CMAKE_EXE_LINKER_FLAGS "" CACHE STRING "")
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES HILPROF_BOARD)
