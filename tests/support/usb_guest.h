/* The USB guest: Debian's kernel in QEMU, in which two device controllers, dummy_udc.0 and
 * dummy_udc.1, are wired to the guest's own USB host. Gadgets are taken down when the case ends. */
#ifndef TEST_USB_GUEST_H
#define TEST_USB_GUEST_H

#include <stdbool.h>
#include <stddef.h>

#include "tests/support/process.h"

#define GADGET_SCRIPT (TEST_SOURCE_DIR "/boards/linux-gadget/run.sh")
#define GADGET_DEMO (TEST_BUILD_DIR "/boards/linux-gadget/demo")
#define COUNTING_DEVICE (TEST_BUILD_DIR "/tests/usb/usb_device")

/* Call it first in main(). It returns only in the guest: outside, it runs this program again in
 * one, and exits with its status. The guest has hilprof and the three programs above. */
void test_enter_usb_guest(char **argv);

/* The rest is for the guest. */

typedef struct {
    const char *folder;     /* in configfs */
    const char *functionfs; /* where it is mounted */
    unsigned controller;
    test_process script; /* the pid is 0 if there is none */
} test_gadget;

/* Runs a program under the board's own script, and waits until the host has configured it. */
test_gadget *test_gadget_run(unsigned controller, const char *serial, const char *const *argv);

/* Waits for the program to end by itself and for the script to clean up; returns its status. */
int test_gadget_wait(test_gadget *gadget);

/* A user's own gadget 1d6b:0104, with a serial port and then a FunctionFS, and not yet plugged in.
 * Leave out the FunctionFS by never describing it. */
test_gadget *test_gadget_make(const char *serial);

/* Each waits until the host has noticed. */
void test_gadget_plug(test_gadget *gadget, unsigned controller);
void test_gadget_unplug(test_gadget *gadget);

/* As those two, but by the port's power: the gadget stays bound, as when a cable is pulled. */
void test_gadget_set_cable(const test_gadget *gadget, bool plugged);

/* Runs a line of shell, which must succeed. */
#define SHELL(...) RUN(0, "sh", "-ec", test_format(__VA_ARGS__))

#endif
