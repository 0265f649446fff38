#include "host/report/compare_tc_csv.h"

#include <errno.h>
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct {
    const hp_tc_row *row;
    double rounded_us[HP_SIDES];
} line;

/* Python's round(). printf, too, rounds the exact binary value, with ties to even. */
static double rounded(double value, int decimals) {
    char text[DBL_MAX_10_EXP + 16];
    snprintf(text, sizeof text, "%.*f", decimals, value);
    return strtod(text, NULL);
}

/* Python's repr() of a rounded number: the fewest digits that read back as it. */
static void write_float(hp_output *output, double value) {
    if (!isfinite(value)) {
        hp_output_format(output, "%f", isnan(value) ? NAN : value);
        return;
    }
    char text[32];
    int places = -1;
    do
        snprintf(text, sizeof text, "%.*e", ++places, value);
    while (strtod(text, NULL) != value);
    int exponent = (int)strtol(strchr(text, 'e') + 1, NULL, 10);
    if (exponent >= 16)
        hp_output_text(output, text);
    else
        hp_output_format(output, "%.*f", places > exponent ? places - exponent : 1, value);
}

static void write_text(hp_output *output, const char *text) {
    if (!strpbrk(text, ",\"\r\n")) {
        hp_output_text(output, text);
        return;
    }
    hp_output_char(output, '"');
    for (; *text; text++) {
        if (*text == '"')
            hp_output_char(output, '"');
        hp_output_char(output, *text);
    }
    hp_output_char(output, '"');
}

static void write_delta(hp_output *output, const hp_tc_row *row) {
    double predicted_us = row->sides[HP_PREDICTED].total_us;
    double measured_us = row->sides[HP_MEASURED].total_us;
    if (measured_us > 0)
        write_float(output, rounded((predicted_us - measured_us) / measured_us * 100, 1));
    else
        hp_output_text(output, predicted_us > 0 ? "inf" : "0");
}

static void write_line(const hp_tc_comparison *comparison, const line *next, hp_output *output) {
    const hp_tc_row *row = next->row;
    write_text(output, row->type);
    hp_output_char(output, ',');
    write_text(output, row->shape);
    hp_output_char(output, ',');
    for (size_t side = 0; side < HP_SIDES; side++) {
        if (row->sides[side].count > 0)
            write_float(output, next->rounded_us[side]);
        else
            hp_output_char(output, '0');
        hp_output_char(output, ',');
    }
    write_delta(output, row);
    hp_output_format(output, ",%" PRIu64 ",%" PRIu64 ",", row->sides[HP_PREDICTED].count,
                     row->sides[HP_MEASURED].count);
    write_text(output, hp_strings_get(&comparison->strings, row->source));
    hp_output_text(output, "\r\n");
}

static int by_falling_time(const void *left, const void *right) {
    const line *a = left;
    const line *b = right;
    double a_us = fmax(a->rounded_us[HP_PREDICTED], a->rounded_us[HP_MEASURED]);
    double b_us = fmax(b->rounded_us[HP_PREDICTED], b->rounded_us[HP_MEASURED]);
    if (a_us != b_us)
        return a_us > b_us ? -1 : 1;
    int order = strcmp(a->row->type, b->row->type);
    return order != 0 ? order : strcmp(a->row->shape, b->row->shape);
}

void hp_tc_write_csv(const hp_tc_comparison *comparison, hp_output *output) {
    size_t count = comparison->rows.count;
    line *lines = calloc(count + 1, sizeof *lines);
    if (!lines) {
        hp_output_spoil(output, ENOMEM);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        lines[i].row = &comparison->rows.items[i];
        for (size_t side = 0; side < HP_SIDES; side++)
            lines[i].rounded_us[side] = rounded(lines[i].row->sides[side].total_us, 2);
    }
    qsort(lines, count, sizeof *lines, by_falling_time);
    hp_output_text(output, "kernel_type,shape_key,tc_dur_us,prof_dur_us,delta_pct,tc_count,"
                           "prof_count,source\r\n");
    for (size_t i = 0; i < count; i++)
        write_line(comparison, &lines[i], output);
    free(lines);
}
