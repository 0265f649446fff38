/* One stretch of talk with a USB device, from claiming its interfaces until it is unplugged. Many
 * transfers wait in the kernel, so the device can go on sending while the agent is busy. */
#ifndef HP_AGENT_USB_CONNECTION_H
#define HP_AGENT_USB_CONNECTION_H

#include "agent/links/link.h"
#include "agent/links/usb_scan.h"

typedef struct hp_usb_connection hp_usb_connection;

/* `device` is one of the scan's and speaks hilprof. The scan must outlast the connection. */
hp_usb_connection *hp_usb_connect(const hp_usb_scan *scan, const hp_usb_device *device,
                                  hp_error *error);

/* As a link's. Probe replies come first, and a failure only after all that had arrived. */
hp_link_status hp_usb_read(hp_usb_connection *self, uint8_t *bytes, size_t capacity, size_t *size,
                           int64_t timeout_ns, hp_error *error);
void hp_usb_write(hp_usb_connection *self, const uint8_t *bytes, size_t size);

/* Gives what was written a moment to leave, then frees the connection. NULL is allowed. */
void hp_usb_disconnect(hp_usb_connection *self);

#endif
