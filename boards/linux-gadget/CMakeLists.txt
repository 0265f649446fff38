add_library(gadget STATIC gadget.c)
target_include_directories(gadget PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(gadget PUBLIC hilprof_firmware)

file(GLOB demo CONFIGURE_DEPENDS ../demo/*.c)
add_executable(gadget_demo board.c ../native/board.c ${demo})
target_link_libraries(gadget_demo PRIVATE gadget)
target_compile_definitions(gadget_demo PRIVATE
                           BOARD_NAME="linux-gadget" BOARD_CORES=2 BOARD_SLOTS=4096
                           BOARD_HAS_PROBE_CHANNEL=1)
set_property(SOURCE ../native/board.c PROPERTY COMPILE_DEFINITIONS board_transport=native_transport)
set_target_properties(gadget_demo PROPERTIES OUTPUT_NAME demo)
add_dependencies(boards gadget_demo)
