/* TinyUSB's settings. The Pico SDK adds the chip and the operating system. */
#ifndef TUSB_CONFIG_H
#define TUSB_CONFIG_H

#define CFG_TUSB_RHPORT0_MODE OPT_MODE_DEVICE

/* One interface for events and one for probe replies. */
#define CFG_TUD_VENDOR 2
#define CFG_TUD_VENDOR_EPSIZE 64
#define CFG_TUD_VENDOR_RX_BUFSIZE 256

/* An unplug empties this buffer. What it held is counted as lost. */
#define CFG_TUD_VENDOR_TX_BUFSIZE 1024

#endif
