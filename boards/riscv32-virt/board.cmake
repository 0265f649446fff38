include(${CMAKE_CURRENT_LIST_DIR}/../riscv-virt/board.cmake)
set(BOARD_FLAGS -march=rv32imac -mabi=ilp32 -ffreestanding)
set(BOARD_FOLDER riscv-virt)
