#include "host/formats/tt_metal/row.h"

#include "host/base/digits.h"
#include "host/base/unicode.h"

const char *hp_tt_type_name(hp_tt_type type) {
    static const char *const names[] = {"ZONE_START", "ZONE_END", "ZONE_TOTAL", "TS_DATA",
                                        "TS_EVENT"};
    return names[type];
}

static void write_title(hp_output *output, const hp_tt_title *title) {
    if (title->in_ghz) {
        char ghz[HP_DIGITS_SIZE];
        (void)hp_digits_thousandths(ghz, title->mhz);
        hp_output_format(output, "Chip clock is at %s GHz\n", ghz);
        return;
    }
    hp_output_format(output, "ARCH: %s, CHIP_FREQ[MHz]: %u",
                     title->arch[0] ? title->arch : "unknown", title->mhz);
    if (title->max_cores > 0)
        hp_output_format(output, ", Max Compute Cores: %u", title->max_cores);
    hp_output_char(output, '\n');
}

void hp_tt_write_heading(hp_output *output, const hp_tt_title *title, bool has_zones) {
    write_title(output, title);
    hp_output_text(output, "PCIe slot, core_x, core_y, RISC processor type, timer_id, "
                           "time[cycles since reset]");
    if (has_zones)
        hp_output_text(output, ", data, run host ID, trace id, trace id counter, zone name, type, "
                               "source line, source file, meta data");
    hp_output_char(output, '\n');
}

static bool is_plain(char byte) {
    return (int8_t)byte >= ' ' && byte != ',' && byte != 0x7F;
}

void hp_tt_write_text(hp_output *output, hp_cell text) {
    const char *at = text.text;
    const char *end = at + text.size;
    if (at < end && (*at == '=' || *at == '+' || *at == '-' || *at == '@' || *at == '"'))
        hp_output_char(output, '\'');
    while (at < end) {
        const char *start = at;
        while (at < end && is_plain(*at))
            at++;
        hp_output_write(output, start, (size_t)(at - start));
        if (at == end)
            break;
        start = at;
        uint32_t code = hp_unicode_next(&at);
        if (code == ',')
            hp_output_char(output, ';');
        else if (hp_unicode_is_control(code))
            hp_output_char(output, ' ');
        else
            hp_unicode_copy(output, code, start, at);
    }
}

static void end_cell(hp_output *output, bool spaced) {
    hp_output_char(output, ',');
    if (spaced)
        hp_output_char(output, ' ');
}

static void write_number(hp_output *output, int64_t value) {
    char digits[HP_DIGITS_SIZE];
    if (value >= 0 && value < 10)
        hp_output_char(output, (char)('0' + value));
    else
        hp_output_write(output, digits, hp_digits_integer(digits, value));
}

static void write_zone_cells(hp_output *output, const hp_tt_row *row) {
    char digits[HP_DIGITS_SIZE];
    hp_output_char(output, ',');
    if (row->data_is_negative || row->data <= INT64_MAX)
        write_number(output, (int64_t)row->data);
    else
        hp_output_write(output, digits, hp_digits_unsigned(digits, row->data));
    hp_output_char(output, ',');
    write_number(output, row->operation.run);
    hp_output_char(output, ',');
    if (row->operation.trace != HP_NONE)
        write_number(output, row->operation.trace);
    hp_output_char(output, ',');
    if (row->operation.counter != HP_NONE)
        write_number(output, row->operation.counter);
    hp_output_char(output, ',');
    hp_tt_write_text(output, row->zone);
    hp_output_char(output, ',');
    hp_output_text(output, hp_tt_type_name(row->type));
    hp_output_char(output, ',');
    write_number(output, row->source_line);
    hp_output_char(output, ',');
    hp_tt_write_text(output, row->source_file);
    hp_output_char(output, ',');
    hp_tt_write_text(output, row->meta);
}

void hp_tt_write_row(hp_output *output, const hp_tt_row *row, bool has_zones) {
    write_number(output, row->slot);
    end_cell(output, !has_zones);
    write_number(output, row->x);
    end_cell(output, !has_zones);
    write_number(output, row->y);
    end_cell(output, !has_zones);
    hp_tt_write_text(output, row->processor);
    end_cell(output, !has_zones);
    write_number(output, row->id);
    end_cell(output, !has_zones);
    write_number(output, row->time);
    if (has_zones)
        write_zone_cells(output, row);
    hp_output_char(output, '\n');
}
