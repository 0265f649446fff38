/* `usb_device block|drop FILE` counts upwards in markers from when a host attaches. It shares its
 * progress with the test through FILE, which the test makes. With no arguments it describes its
 * interfaces and never pumps. */
#ifndef TEST_USB_DEVICE_H
#define TEST_USB_DEVICE_H

#include <stdint.h>

typedef struct {
    _Atomic uint64_t events; /* each is a counter, whose value is the number of events before it */
    _Atomic uint64_t bytes;  /* that the transport took */
    _Atomic uint64_t refusals; /* by the transport, since it last took any */
    _Atomic uint32_t stop;     /* set by the test, to end the run */
} test_usb_progress;

#endif
