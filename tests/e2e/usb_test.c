/* What needs no USB device. The rest is in usb_guest_test.c. */
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"
#include "tests/support/usb_guest.h"

static void a_malformed_address_is_wrong_usage(void) {
    static const char *const links[] = {"usb:1209",       "usb:1209:",     "usb::0001",
                                        "usb:12090:0001", "usb:1209:00g1", "usb:-1:0001",
                                        "usb:0x:0001",    "usb:SN1",       "usb: 1209:0001"};
    for (size_t i = 0; i < sizeof links / sizeof *links; i++)
        CHECK_CONTAINS(HILPROF(2, "record", links[i]).err, "expected usb[:VID:PID[:SERIAL]]");
}

static void an_absent_device_is_a_link_failure_and_leaves_no_file(void) {
    CHECK_CONTAINS(HILPROF(3, "record", "usb:0x1209:0x1:made:up").err,
                   "usb:0x1209:0x1:made:up: no ");
    CHECK(!test_exists("run.hpc"));
}

static void boards_lists_the_usb_boards_beside_the_devices(void) {
    const char *listing = HILPROF(0, "boards", "--json").out;
    CHECK_CONTAINS(listing, "\"linux-gadget\"");
    CHECK_CONTAINS(listing, "\"pico\"");
    CHECK(YAJL_IS_ARRAY(test_json_find(test_json(listing), "devices")));
}

static void the_udev_rule_has_no_json_form(void) {
    CHECK_TEXT(HILPROF(2, "boards", "--udev", "--json").out, "");
}

static void the_gadgets_demo_says_how_to_start_it(void) {
    CHECK_CONTAINS(RUN(2, GADGET_DEMO).err, "run.sh");
    CHECK_CONTAINS(RUN(1, "env", "HILPROF_FUNCTIONFS=absent", GADGET_DEMO).err,
                   "absent: cannot use this FunctionFS: No such file");
}

TEST_MAIN(TEST(a_malformed_address_is_wrong_usage),
          TEST(an_absent_device_is_a_link_failure_and_leaves_no_file),
          TEST(boards_lists_the_usb_boards_beside_the_devices),
          TEST(the_udev_rule_has_no_json_form), TEST(the_gadgets_demo_says_how_to_start_it))
