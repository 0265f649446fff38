/* The line above a device log's header, which alone gives the chip and its clock. */
#include <strings.h>

#include "host/base/number.h"
#include "host/formats/tt_metal/row.h"

enum {
    MAX_MHZ = 1000000
};

static bool is_among(char byte, const char *set) {
    return byte && strchr(set, byte);
}

/* The bytes of `set` that follow `label`, but for punctuation; empty if there is no such label. */
static hp_cell value_after(hp_cell line, const char *label, const char *set) {
    size_t label_size = strlen(label);
    size_t at = 0;
    while (at + label_size <= line.size && strncasecmp(line.text + at, label, label_size) != 0)
        at++;
    if (at + label_size > line.size)
        return hp_cell_of("");
    for (at += label_size; at < line.size; at++)
        if ((int8_t)line.text[at] > ' ' && !is_among(line.text[at], ":=,;\""))
            break;
    size_t end = at;
    while (end < line.size && is_among(line.text[end], set))
        end++;
    while (end > at && line.text[end - 1] == ',')
        end--;
    return (hp_cell){line.text + at, end - at};
}

/* The number after `label` times 10^power, or 0 unless that is whole. */
static uint32_t number_after(hp_cell line, const char *label, int power) {
    hp_cell cell = value_after(line, label, "0123456789.,");
    hp_number number;
    int64_t value = 0;
    bool parsed = cell.size > 0 && (hp_number_parse(cell.text, cell.size, '.', &number) ||
                                    hp_number_parse(cell.text, cell.size, ',', &number));
    return parsed && hp_number_scale(&number, power, &value) == HP_SCALED_EXACT && value <= MAX_MHZ
               ? (uint32_t)value
               : 0;
}

bool hp_tt_title_parse(hp_cell line, hp_tt_title *title) {
    *title = (hp_tt_title){
        .arch = "grayskull",
        .mhz = number_after(line, "Chip clock is at", 3),
        .in_ghz = true,
    };
    if (title->mhz > 0)
        return true;
    *title = (hp_tt_title){
        .mhz = number_after(line, "FREQ[MHz]", 0),
        .max_cores = number_after(line, "Max Compute Cores", 0),
    };
    hp_cell arch = value_after(
        line, "ARCH:", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    for (size_t i = 0; i < arch.size && i + 1 < sizeof title->arch; i++)
        title->arch[i] = (char)(arch.text[i] == '_' ? '_' : arch.text[i] | 0x20);
    return title->mhz > 0;
}
