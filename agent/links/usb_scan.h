/* The USB devices that are attached now. A scan opens none of them, so it needs no permission. */
#ifndef HP_AGENT_USB_SCAN_H
#define HP_AGENT_USB_SCAN_H

#include <stdint.h>

#include "agent/sysfs.h"
#include "host/base/error.h"
#include "host/base/vec.h"

/* An endpoint that the interface lacks is 0. */
typedef struct {
    uint8_t number;
    uint8_t in;
    uint8_t out;
} hp_usb_interface;

typedef struct {
    struct libusb_device *found; /* lasts as long as its scan */
    uint16_t vendor;
    uint16_t product;
    char serial[HP_SYSFS_TEXT_BYTES]; /* may be empty */
    char name[HP_SYSFS_TEXT_BYTES];   /* may be empty */
    char link[sizeof "usb:VVVV:PPPP:" + HP_SYSFS_TEXT_BYTES];
    char port[40]; /* where it is plugged in, such as "1-4.2" */
    char node[sizeof "/dev/bus/usb/255/255"];
    hp_usb_interface events;
    hp_usb_interface probes;
} hp_usb_device;

/* Each has a libusb context of its own: with no udev, an old one would never see a new device. */
typedef struct {
    struct libusb_context *context;
    struct libusb_device **list;
    HP_VEC(hp_usb_device) devices; /* by port; with or without hilprof's interface */
} hp_usb_scan;

/* A machine with no USB has no devices. End the scan even if this fails. */
bool hp_usb_scan_begin(hp_usb_scan *scan, hp_error *error);
void hp_usb_scan_end(hp_usb_scan *scan);

static inline bool hp_usb_speaks_hilprof(const hp_usb_device *device) {
    return device->events.in && device->events.out;
}

#endif
