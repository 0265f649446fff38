#include "tests/support/usb_guest.h"

#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/wires.h"

#define GADGETS "/sys/kernel/config/usb_gadget"

enum {
    MAX_WORDS = 64
};

/* `words` has room for MAX_WORDS, and ends with NULL before and after. */
static void append(const char **words, const char *const *more) {
    size_t count = 0;
    while (words[count])
        count++;
    for (; *more && count + 1 < MAX_WORDS; more++)
        words[count++] = *more;
}

void test_enter_usb_guest(char **argv) {
    if (getenv("HILPROF_IN_USB_GUEST"))
        return;
    if (!getenv("HILPROF_USB_GUEST_DIR"))
        test_skip("HILPROF_USB_GUEST_DIR is not set; ./dev test --all fetches the USB guest");
    test_need("qemu-system-x86_64");
    char program[PATH_MAX];
    CHECK(realpath("/proc/self/exe", program));
    const char *words[MAX_WORDS] = {0};
    append(words, ARGV((TEST_SOURCE_DIR "/tests/usb/boot.sh"), (HILPROF_PROGRAM), GADGET_SCRIPT,
                       GADGET_DEMO, (TEST_BUILD_DIR "/boards/linux-gadget/board.ini"),
                       COUNTING_DEVICE, "--", program));
    append(words, (const char *const *)argv + 1);
    execv(words[0], (char *const *)words);
    FAIL("%s: %s", words[0], strerror(errno));
}

static bool finds_any(const char *below, unsigned controller) {
    char pattern[128];
    (void)snprintf(pattern, sizeof pattern, "/sys/devices/platform/dummy_hcd.%u/usb*/%s",
                   controller, below);
    glob_t found;
    bool any = glob(pattern, 0, NULL, &found) == 0;
    globfree(&found);
    return any;
}

/* The host lists an interface's endpoints once it has set the configuration. */
static bool is_configured(const void *controller) {
    return finds_any("*-1/*-1:1.0/ep_*", *(const unsigned *)controller);
}

static bool is_gone(const void *controller) {
    return !finds_any("*-1", *(const unsigned *)controller);
}

static void stop_script(void *argument) {
    test_gadget *gadget = argument;
    if (gadget->script.pid != 0) {
        kill(gadget->script.pid, SIGTERM);
        (void)test_gadget_wait(gadget);
    }
}

test_gadget *test_gadget_run(unsigned controller, const char *serial, const char *const *argv) {
    const char *words[MAX_WORDS] = {0};
    append(words, ARGV("env", test_format("HILPROF_USB_CONTROLLER=dummy_udc.%u", controller),
                       test_format("HILPROF_USB_SERIAL=%s", serial), GADGET_SCRIPT));
    append(words, argv);
    test_gadget *gadget = test_keep(calloc(1, sizeof *gadget));
    gadget->controller = controller;
    gadget->script = test_start(words);
    gadget->folder = test_format(GADGETS "/hilprof-%d", gadget->script.pid);
    gadget->functionfs = test_format("/run/hilprof-%d", gadget->script.pid);
    test_defer(stop_script, gadget);
    test_await(is_configured, &controller);
    return gadget;
}

int test_gadget_wait(test_gadget *gadget) {
    int status = 0;
    CHECK(waitpid(gadget->script.pid, &status, 0) > 0);
    close(gadget->script.out);
    close(gadget->script.err);
    gadget->script.pid = 0;
    test_await(is_gone, &gadget->controller);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void take_down(void *argument) {
    const test_gadget *gadget = argument;
    test_process shell = test_start(ARGV(
        "sh", "-c",
        "cd $0; echo >UDC; rm configs/c.1/*.*; umount $1; rmdir configs/* functions/* strings/* $0",
        gadget->folder, gadget->functionfs));
    (void)waitpid(shell.pid, NULL, 0);
    close(shell.out);
    close(shell.err);
    test_await(is_gone, &gadget->controller);
}

test_gadget *test_gadget_make(const char *serial) {
    test_gadget *gadget = test_keep(calloc(1, sizeof *gadget));
    gadget->folder = GADGETS "/own";
    gadget->functionfs = "/run/own";
    test_defer(take_down, gadget);
    SHELL("mkdir -p %s /run/own; cd %s; mkdir strings/0x409 configs/c.1 functions/acm.0 "
          "functions/ffs.own; echo 0x1d6b >idVendor; echo 0x0104 >idProduct; "
          "ln -s functions/acm.0 configs/c.1; mount -t functionfs own /run/own; "
          "cd strings/0x409; echo Acme >manufacturer; echo 'Acme Widget' >product",
          gadget->folder, gadget->folder);
    test_write(GADGETS "/own/strings/0x409/serialnumber", serial);
    return gadget;
}

void test_gadget_plug(test_gadget *gadget, unsigned controller) {
    if (gadget->script.pid == 0 && test_exists("/run/own/ep1"))
        SHELL("cd %s; [ -e configs/c.1/ffs.own ] || ln -s functions/ffs.own configs/c.1",
              gadget->folder);
    gadget->controller = controller;
    test_write(test_format("%s/UDC", gadget->folder), test_format("dummy_udc.%u", controller));
    test_await(is_configured, &controller);
}

void test_gadget_unplug(test_gadget *gadget) {
    test_write(test_format("%s/UDC", gadget->folder), "\n");
    test_await(is_gone, &gadget->controller);
}

void test_gadget_set_cable(const test_gadget *gadget, bool plugged) {
    SHELL("cd /sys/devices/platform/dummy_hcd.%u/usb*/*-0:1.0/*-port1; echo %d >disable",
          gadget->controller, !plugged);
    test_await(plugged ? is_configured : is_gone, &gadget->controller);
}
