/* The secure aliases of the code memory and of the SSE-200's own SRAM. */
MEMORY
{
    FLASH (rx) : ORIGIN = 0x10000000, LENGTH = 4M
    RAM (rwx)  : ORIGIN = 0x30000000, LENGTH = 128K
}
