#include "agent/serial_ports.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

#define TERMINALS "/sys/class/tty"

/* An adapter's port lies two folders below its USB device, and a CDC port one. */
static void name_by_usb_device(char *folder, hp_serial_port *port) {
    for (char *slash = NULL; (slash = strrchr(folder, '/')) && slash != folder;) {
        *slash = '\0';
        char vendor[HP_SYSFS_TEXT_BYTES];
        hp_sysfs_text(folder, "idVendor", vendor);
        if (vendor[0]) {
            hp_sysfs_usb_name(folder, port->name);
            hp_sysfs_text(folder, "serial", port->serial);
            return;
        }
    }
}

/* False for a virtual terminal, and for a UART that the driver reserved and did not find. */
static bool describe(const char *terminal, hp_serial_port *port) {
    char folder[sizeof TERMINALS "//device" + NAME_MAX];
    char uart_type[HP_SYSFS_TEXT_BYTES];
    (void)snprintf(folder, sizeof folder, TERMINALS "/%s", terminal);
    hp_sysfs_text(folder, "type", uart_type);
    char device[PATH_MAX];
    (void)snprintf(folder, sizeof folder, TERMINALS "/%s/device", terminal);
    if (strcmp(uart_type, "0") == 0 || !realpath(folder, device))
        return false;
    (void)snprintf(port->path, sizeof port->path, "/dev/%s", terminal);
    name_by_usb_device(device, port);
    return true;
}

bool hp_serial_ports_list(hp_serial_ports *ports, hp_error *error) {
    struct dirent **entries = NULL;
    int count = scandir(TERMINALS, &entries, NULL, versionsort);
    bool ok = true;
    for (int i = 0; i < count; i++) {
        hp_serial_port port = {0};
        if (ok && describe(entries[i]->d_name, &port))
            ok = hp_vec_push(ports, port) || hp_fail_memory(error);
        free(entries[i]);
    }
    free(entries);
    return ok;
}
