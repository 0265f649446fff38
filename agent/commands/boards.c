#include <hilprof/usb.h>
#include <stdio.h>
#include <unistd.h>

#include "agent/board.h"
#include "agent/commands/commands.h"
#include "agent/links/usb_scan.h"
#include "agent/serial_ports.h"
#include "host/base/grid.h"

static const hp_grid_column board_columns[] = {
    {"name", "Board", HP_UNIT_NONE},
    {"kind", "Kind", HP_UNIT_NONE},
    {"demo", "Demo", HP_UNIT_NONE},
    {"summary", "What it is", HP_UNIT_NONE},
};

static const hp_grid_column device_columns[] = {
    {"link", "Attached device", HP_UNIT_NONE},
    {"name", "Name", HP_UNIT_NONE},
    {"serial", "Serial number", HP_UNIT_NONE},
    {"problem", "Problem", HP_UNIT_NONE},
};

static void add_board(hp_grid *grid, const hp_board *board) {
    hp_grid_text(grid, board->name);
    hp_grid_text(grid, board->qemu[0] ? "emulated" : board->link[0] ? "hardware" : "native");
    if (board->firmware[0])
        hp_grid_text(grid, access(board->firmware, R_OK) == 0 ? "built" : "not built");
    else
        hp_grid_empty(grid);
    hp_grid_text(grid, board->summary);
}

static bool list_boards(hp_grid *grid, hp_error *error) {
    hp_boards boards = {0};
    bool ok = hp_board_list(&boards, error);
    for (size_t i = 0; i < boards.count; i++)
        add_board(grid, &boards.items[i]);
    hp_vec_free(&boards);
    return ok;
}

static const char *problem_with(const char *node, const char *if_denied) {
    if (access(node, R_OK | W_OK) == 0)
        return "";
    return access(node, F_OK) == 0 ? if_denied : "not in /dev";
}

static void add_device(hp_grid *grid, const char *link, const char *name, const char *serial,
                       const char *problem) {
    hp_grid_text(grid, link);
    hp_grid_optional_text(grid, name);
    hp_grid_optional_text(grid, serial);
    hp_grid_optional_text(grid, problem);
}

/* A sandbox that keeps libusb from starting should not hide the rest of the list. */
static void list_usb_devices(hp_grid *grid) {
    hp_usb_scan scan;
    hp_error failure;
    if (!hp_usb_scan_begin(&scan, &failure))
        hp_say("warning: %s", failure.message);
    for (size_t i = 0; i < scan.devices.count; i++) {
        const hp_usb_device *device = &scan.devices.items[i];
        if (hp_usb_speaks_hilprof(device))
            add_device(grid, device->link, device->name, device->serial,
                       problem_with(device->node, "no permission; see --udev"));
    }
    hp_usb_scan_end(&scan);
}

static bool list_serial_ports(hp_grid *grid, hp_error *error) {
    hp_serial_ports ports = {0};
    bool ok = hp_serial_ports_list(&ports, error);
    for (size_t i = 0; i < ports.count; i++) {
        const hp_serial_port *port = &ports.items[i];
        char link[sizeof "serial:" + sizeof port->path];
        (void)snprintf(link, sizeof link, "serial:%s", port->path);
        add_device(grid, link, port->name, port->serial,
                   problem_with(port->path, "no permission; join its group"));
    }
    hp_vec_free(&ports);
    return ok;
}

static void print_lists(const hp_grid *boards, const hp_grid *devices, bool as_json,
                        hp_output *out) {
    if (as_json) {
        hp_json_out json = hp_json_out_begin(out, 2);
        hp_grid_write_json(boards, &json, "boards");
        hp_grid_write_json(devices, &json, "devices");
        hp_json_out_end(&json);
        return;
    }
    hp_grid_print(boards, out);
    hp_output_format(out, "\n");
    if (devices->cells.count > 0 || devices->out_of_memory)
        hp_grid_print(devices, out);
    else
        hp_output_format(out, "No hilprof USB device and no serial port is attached.\n");
}

static bool list(bool as_json, hp_output *out, hp_error *error) {
    hp_grid boards = {.columns = board_columns, .column_count = HP_COUNT(board_columns)};
    hp_grid devices = {.columns = device_columns, .column_count = HP_COUNT(device_columns)};
    list_usb_devices(&devices);
    bool ok = list_serial_ports(&devices, error) && list_boards(&boards, error);
    if (ok)
        print_lists(&boards, &devices, as_json, out);
    hp_grid_free(&boards);
    hp_grid_free(&devices);
    return ok;
}

/* A line each, so that a system with no group plugdev can still use the first. */
static void print_udev_rule(hp_output *out) {
    static const char *const grants[] = {"TAG+=\"uaccess\"", "GROUP=\"plugdev\", MODE=\"0660\""};
    hp_output_format(
        out, "# Lets whoever is logged in at this machine, and the group plugdev, open any\n"
             "# USB device that has hilprof's interface. To install it:\n"
             "#   hilprof boards --udev | sudo tee /etc/udev/rules.d/70-hilprof.rules\n"
             "#   sudo udevadm control --reload\n"
             "# Then unplug the device and plug it in again.\n");
    for (size_t i = 0; i < HP_COUNT(grants); i++)
        hp_output_format(out,
                         "SUBSYSTEM==\"usb\", ENV{ID_USB_INTERFACES}==\"*:%02x%02x%02x:*\", %s\n",
                         HP_USB_CLASS, HP_USB_SUBCLASS, HP_USB_PROTOCOL_EVENTS, grants[i]);
}

static bool run(const hp_arguments *arguments, hp_error *error) {
    bool as_json = hp_argument(arguments, "json");
    bool wants_rule = hp_argument(arguments, "udev");
    if (as_json && wants_rule)
        return hp_fail(error, "--udev prints a rules file, which has no JSON form");
    hp_output *out = hp_output_open("-", error);
    if (!out)
        return false;
    if (wants_rule)
        print_udev_rule(out);
    return hp_output_close(out, wants_rule || list(as_json, out, error), error);
}

const hp_command hp_boards_command = {
    .name = "boards",
    .usage = "[--json | --udev]",
    .summary = "List the known boards, and the attached USB devices and serial ports",
    .details = "Record a board with `record board:NAME`, and a device with the link that is shown.",
    .example = "hilprof boards --udev | sudo tee /etc/udev/rules.d/70-hilprof.rules",
    .options =
        {
            {"json", 0, NULL, "print JSON"},
            {"udev", 0, NULL, "print the udev rule that lets users open hilprof's USB devices"},
        },
    .run = run,
};
