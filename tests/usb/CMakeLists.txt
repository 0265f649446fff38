add_executable(usb_device device.c)
target_link_libraries(usb_device PRIVATE gadget)
add_dependencies(boards usb_device)
