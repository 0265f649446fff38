set(BOARD_COMPILER arm-none-eabi-gcc)
# Core 0 has neither the DSP instructions nor a floating-point unit.
set(BOARD_FLAGS -mcpu=cortex-m33+nodsp+nofp -mthumb --specs=nano.specs)
set(BOARD_FAMILY cortex_m)
set(BOARD_CORES 2)
set(BOARD_SLOTS 1024)
set(BOARD_HAS_TIMER 1)
set(BOARD_DEFINITIONS HP_CORE_ID_ADDRESS=0x5001F000)
