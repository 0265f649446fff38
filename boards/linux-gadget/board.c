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

/* The build has the demo call this in place of hp_device_init(). */
void board_device_init(hp_device *device, const hp_config *config);

void board_device_init(hp_device *device, const hp_config *config) {
    hp_config with_probes = *config;
    with_probes.probe_transport = usb.probe_transport;
    hp_device_init(device, &with_probes);
}
