/* How a USB device shows that it speaks hilprof, whatever its vendor and product ids and its other
 * functions. Put these in the descriptors of vendor-class interfaces; docs/usb.md has the rest. */
#ifndef HILPROF_USB_H
#define HILPROF_USB_H

enum {
    HP_USB_CLASS = 0xFF,
    HP_USB_SUBCLASS = 0x48,

    /* A bulk IN and a bulk OUT endpoint, for hp_config.transport. */
    HP_USB_PROTOCOL_EVENTS = 0x50,

    /* Optional: a bulk IN endpoint, for the `write` of hp_config.probe_transport. */
    HP_USB_PROTOCOL_PROBES = 0x51
};

#endif
