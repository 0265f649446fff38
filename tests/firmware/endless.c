/* Runs a kernel about every millisecond, from boot and for ever. With an argument, it keeps the
 * number of runs so far in the file of that name. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "tests/firmware/start.h"

static const hp_name names[] = {{HP_NAME_KERNEL, 1, "step"}};

int main(int argc, char **argv) {
    int progress = argc > 1 ? open(argv[1], O_WRONLY | O_CREAT, 0666) : -1;
    pid_t parent = getppid();
    START(names, HP_FULL_DROP);
    for (unsigned runs = 1; getppid() == parent; runs++) {
        hp_kernel_start(1);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        hp_kernel_end(1);
        while (hp_pump(&device)) {
        }
        if (progress >= 0 && pwrite(progress, &runs, sizeof runs, 0) < 0)
            return 1;
    }
    return 0;
}
