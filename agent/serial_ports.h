/* The machine's serial ports. Listing them opens none, as that would reset many boards. */
#ifndef HP_AGENT_SERIAL_PORTS_H
#define HP_AGENT_SERIAL_PORTS_H

#include <limits.h>

#include "agent/sysfs.h"
#include "host/base/error.h"
#include "host/base/vec.h"

typedef struct {
    char path[sizeof "/dev/" + NAME_MAX];
    char name[HP_SYSFS_TEXT_BYTES];   /* of its USB device; may be empty */
    char serial[HP_SYSFS_TEXT_BYTES]; /* likewise */
} hp_serial_port;

typedef HP_VEC(hp_serial_port) hp_serial_ports;

/* Adds those that have hardware behind them, by name. */
bool hp_serial_ports_list(hp_serial_ports *ports, hp_error *error);

#endif
