/* Follows a board's memory.ld. The loader puts the data in place. */
ENTRY(entry)

PHDRS { code PT_LOAD; data PT_LOAD; }

SECTIONS
{
    .text : { KEEP(*(.entry)) *(.text*) *(.rodata*) *(.srodata*) } > RAM :code

    /* A page of its own, as QEMU checks every store to one that holds code. */
    .data : ALIGN(4096) { *(.data*) __global_pointer$ = . + 0x800; *(.sdata*) } > RAM :data

    .bss (NOLOAD) : ALIGN(8)
    {
        bss_start = .; *(.sbss*) *(.bss*) *(COMMON) . = ALIGN(4); bss_end = .;
    } > RAM
    .stacks (NOLOAD) : { KEEP(*(.stacks)) } > RAM
}
