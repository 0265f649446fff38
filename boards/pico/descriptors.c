/* What TinyUSB tells the host of the device. */
#include <hilprof/usb.h>
#include <pico/unique_id.h>
#include <tusb.h>

enum {
    STRING_LANGUAGES,
    STRING_MAKER,
    STRING_PRODUCT,
    STRING_SERIAL,
};

enum {
    INTERFACES = 2,
    ENDPOINTS = 3,
    CONFIGURATION_BYTES = TUD_CONFIG_DESC_LEN + INTERFACES * sizeof(tusb_desc_interface_t) +
                          ENDPOINTS * sizeof(tusb_desc_endpoint_t),
    MAX_CHARACTERS = 2 * PICO_UNIQUE_BOARD_ID_SIZE_BYTES,
    US_ENGLISH = 0x0409,
    POWER_MA = 100,
};

/* TUD_VENDOR_DESCRIPTOR has no room for a subclass or a protocol. */
#define INTERFACE(number, endpoints, protocol)                                                     \
    sizeof(tusb_desc_interface_t), TUSB_DESC_INTERFACE, (number), 0, (endpoints), HP_USB_CLASS,    \
        HP_USB_SUBCLASS, (protocol), 0
#define BULK(address)                                                                              \
    sizeof(tusb_desc_endpoint_t), TUSB_DESC_ENDPOINT, (address), TUSB_XFER_BULK,                   \
        U16_TO_U8S_LE(CFG_TUD_VENDOR_EPSIZE), 0

const uint8_t *tud_descriptor_device_cb(void) {
    static const tusb_desc_device_t device = {
        .bLength = sizeof device,
        .bDescriptorType = TUSB_DESC_DEVICE,
        .bcdUSB = 0x0200,
        .bMaxPacketSize0 = CFG_TUD_ENDPOINT0_SIZE,
        /* pid.codes keeps these ids for testing. */
        .idVendor = 0x1209,
        .idProduct = 0x0002,
        .iManufacturer = STRING_MAKER,
        .iProduct = STRING_PRODUCT,
        .iSerialNumber = STRING_SERIAL,
        .bNumConfigurations = 1,
    };
    return (const uint8_t *)&device;
}

const uint8_t *tud_descriptor_configuration_cb(uint8_t index) {
    (void)index;
    static const uint8_t configuration[] = {
        TUD_CONFIG_DESCRIPTOR(1, INTERFACES, 0, CONFIGURATION_BYTES, 0, POWER_MA),
        INTERFACE(0, 2, HP_USB_PROTOCOL_EVENTS),
        BULK(TUSB_DIR_IN_MASK | 1),
        BULK(1),
        INTERFACE(1, 1, HP_USB_PROTOCOL_PROBES),
        BULK(TUSB_DIR_IN_MASK | 2),
    };
    _Static_assert(sizeof configuration == CONFIGURATION_BYTES, "the length that it states");
    return configuration;
}

const uint16_t *tud_descriptor_string_cb(uint8_t index, uint16_t language) {
    (void)language;
    static const uint16_t languages[] = {TUSB_DESC_STRING << 8 | 4, US_ENGLISH};
    if (index == STRING_LANGUAGES)
        return languages;
    if (index > STRING_SERIAL)
        return NULL;
    char serial[MAX_CHARACTERS + 1];
    pico_get_unique_board_id_string(serial, sizeof serial);
    const char *const texts[] = {
        [STRING_MAKER] = "hilprof", [STRING_PRODUCT] = "pico", [STRING_SERIAL] = serial};

    static uint16_t descriptor[1 + MAX_CHARACTERS];
    size_t count = 0;
    for (; texts[index][count]; count++)
        descriptor[1 + count] = (uint8_t)texts[index][count];
    descriptor[0] = (uint16_t)(TUSB_DESC_STRING << 8 | (2 + 2 * count));
    return descriptor;
}
