file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(hilprof_sim STATIC ${sources})
target_compile_definitions(hilprof_sim PRIVATE HP_SUBMIT_STEPS=1)
# Fused multiplications would round times differently from one kind of host to the next.
target_compile_options(hilprof_sim PRIVATE -ffp-contract=off)
target_link_libraries(hilprof_sim PUBLIC hilprof_host hilprof_firmware ${CMAKE_DL_LIBS})
