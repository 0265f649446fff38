/* The native board's threads and clock, with USB for its link. run.sh starts it. */
#include "boards/board.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "boards/linux-gadget/gadget.h"

enum {
    DRAIN_MS = 10000 /* time to put back a cable that was pulled as the run ended */
};

static gadget usb;

static void drain(void) {
    (void)gadget_drain(&usb, DRAIN_MS);
}

hp_transport board_transport(void) {
    const char *folder = getenv("HILPROF_FUNCTIONFS");
    if (!folder) {
        (void)fputs("This program is a USB device. As root, start it with run.sh.\n", stderr);
        exit(2);
    }
    if (!gadget_open(&usb, folder)) {
        (void)fprintf(stderr, "%s: cannot use this FunctionFS: %s\n", folder, strerror(errno));
        exit(1);
    }
    (void)atexit(drain);
    return usb.transport;
}

hp_transport board_probe_transport(void) {
    return usb.probe_transport;
}
