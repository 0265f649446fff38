#include "agent/links/usb_scan.h"

#include <hilprof/usb.h>
#include <libusb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SYSFS_DEVICES "/sys/bus/usb/devices"

enum {
    MAX_HUB_DEPTH = 7
};

static hp_usb_interface bulk_endpoints_of(const struct libusb_interface_descriptor *setting) {
    hp_usb_interface interface = {.number = setting->bInterfaceNumber};
    for (int i = 0; i < setting->bNumEndpoints; i++) {
        const struct libusb_endpoint_descriptor *endpoint = &setting->endpoint[i];
        bool is_in = endpoint->bEndpointAddress & LIBUSB_ENDPOINT_IN;
        uint8_t *address = is_in ? &interface.in : &interface.out;
        if ((endpoint->bmAttributes & LIBUSB_TRANSFER_TYPE_MASK) == LIBUSB_TRANSFER_TYPE_BULK &&
            *address == 0)
            *address = endpoint->bEndpointAddress;
    }
    return interface;
}

static void find_interfaces(hp_usb_device *device) {
    struct libusb_config_descriptor *configuration = NULL;
    if (libusb_get_active_config_descriptor(device->found, &configuration) != 0)
        return;
    for (int i = 0; i < configuration->bNumInterfaces; i++) {
        const struct libusb_interface_descriptor *setting = configuration->interface[i].altsetting;
        if (!setting || setting->bInterfaceClass != HP_USB_CLASS ||
            setting->bInterfaceSubClass != HP_USB_SUBCLASS)
            continue;
        if (setting->bInterfaceProtocol == HP_USB_PROTOCOL_EVENTS && !device->events.in)
            device->events = bulk_endpoints_of(setting);
        if (setting->bInterfaceProtocol == HP_USB_PROTOCOL_PROBES && !device->probes.in)
            device->probes = bulk_endpoints_of(setting);
    }
    libusb_free_config_descriptor(configuration);
}

static void find_place(hp_usb_device *device) {
    uint8_t bus = libusb_get_bus_number(device->found);
    (void)snprintf(device->node, sizeof device->node, "/dev/bus/usb/%03u/%03u", bus,
                   libusb_get_device_address(device->found));
    uint8_t ports[MAX_HUB_DEPTH];
    int depth = libusb_get_port_numbers(device->found, ports, MAX_HUB_DEPTH);
    (void)snprintf(device->port, sizeof device->port, "%u", bus);
    for (int i = 0; i < depth; i++) {
        size_t used = strlen(device->port);
        (void)snprintf(device->port + used, sizeof device->port - used, "%c%u", i ? '.' : '-',
                       ports[i]);
    }
}

static hp_usb_device describe(libusb_device *found) {
    struct libusb_device_descriptor descriptor = {0};
    (void)libusb_get_device_descriptor(found, &descriptor);
    hp_usb_device device = {
        .found = found,
        .vendor = descriptor.idVendor,
        .product = descriptor.idProduct,
    };
    find_interfaces(&device);
    find_place(&device);

    /* libusb would have to open the device to read its strings. */
    char folder[sizeof SYSFS_DEVICES + sizeof device.port];
    (void)snprintf(folder, sizeof folder, SYSFS_DEVICES "/%s", device.port);
    hp_sysfs_text(folder, "serial", device.serial);
    hp_sysfs_usb_name(folder, device.name);
    (void)snprintf(device.link, sizeof device.link, "usb:%04x:%04x%s%s", device.vendor,
                   device.product, device.serial[0] ? ":" : "", device.serial);
    return device;
}

static int by_port(const void *a, const void *b) {
    return strverscmp(((const hp_usb_device *)a)->port, ((const hp_usb_device *)b)->port);
}

bool hp_usb_scan_begin(hp_usb_scan *scan, hp_error *error) {
    *scan = (hp_usb_scan){0};
    if (access(SYSFS_DEVICES, F_OK) != 0)
        return true;
    ssize_t count = libusb_init(&scan->context);
    if (count == 0)
        count = libusb_get_device_list(scan->context, &scan->list);
    else
        scan->context = NULL;
    if (count < 0)
        return hp_fail_link(error, "cannot list the USB devices: %s", libusb_strerror((int)count));
    for (ssize_t i = 0; i < count; i++)
        if (!hp_vec_push(&scan->devices, describe(scan->list[i])))
            return hp_fail_memory(error);
    if (scan->devices.count > 1)
        qsort(scan->devices.items, scan->devices.count, sizeof(hp_usb_device), by_port);
    return true;
}

void hp_usb_scan_end(hp_usb_scan *scan) {
    hp_vec_free(&scan->devices);
    if (scan->list)
        libusb_free_device_list(scan->list, true);
    if (scan->context)
        libusb_exit(scan->context);
    *scan = (hp_usb_scan){0};
}
