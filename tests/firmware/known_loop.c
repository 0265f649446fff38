/* Kernels whose instructions can be counted on paper. */
#include "tests/firmware/start.h"

static const hp_name names[] = {
    {HP_NAME_KERNEL, 0, "empty"},
    {HP_NAME_KERNEL, 1, "200000 instructions"},
    {HP_NAME_KERNEL, 2, "2000000 instructions"},
};

int main(void) {
    START(names, HP_FULL_DROP);
    hp_wait_for_host(&device);
    for (int round = 0; round < 5; round++) {
        hp_kernel_start(0);
        hp_kernel_end(0);
        hp_kernel_start(1);
        spin(100000);
        hp_kernel_end(1);
        hp_kernel_start(2);
        spin(1000000);
        hp_kernel_end(2);
    }
    hp_end(&device);
    /* Real firmware never returns. */
    for (;;)
        (void)hp_pump(&device);
}
