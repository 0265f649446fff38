#include "host/accel_sim/histogram.h"

#include <inttypes.h>
#include <math.h>

#include "host/base/grid.h"
#include "host/base/unicode.h"

enum {
    ROW_HEIGHT = 20,
    LABEL_WIDTH = 440,
    BAR_WIDTH = 420,
    PLOT_WIDTH = 960,
    LABEL_LETTERS = 48,
};

typedef struct {
    hp_output *output;
    const hp_selection *selection;
    const hp_launches *launches;
    double *values; /* by cluster */
} page;

static void write_text(hp_output *output, const char *text, size_t letters) {
    for (; *text && letters > 0; letters--) {
        const char *start = text;
        uint32_t code = hp_unicode_next(&text);
        if (hp_unicode_is_control(code))
            hp_output_text(output, "&#xFFFD;");
        else if (code < 0x80 && strchr("<>&\"'", (int)code))
            hp_output_format(output, "&#%" PRIu32 ";", code);
        else
            hp_unicode_copy(output, code, start, text);
    }
    if (*text)
        hp_output_text(output, "&#x2026;");
}

static void write_bar(const page *self, size_t cluster, double largest, hp_unit unit) {
    hp_output *output = self->output;
    uint32_t launch = self->selection->clusters.items[cluster].representative;
    const char *name = hp_launch_name(self->launches, launch);
    double value = self->values[cluster];
    double width = value > 0 && isfinite(largest) ? BAR_WIDTH * (value / largest) : 0;
    hp_output_format(output, "<g transform=\"translate(0 %zu)\"><title>", cluster * ROW_HEIGHT);
    write_text(output, name, SIZE_MAX);
    hp_output_format(output, "</title><text y=\"14\">%" PRIu32 " ", launch + 1);
    write_text(output, name, LABEL_LETTERS);
    hp_output_format(output,
                     "</text><rect x=\"%d\" y=\"2\" width=\"%.1f\" height=\"16\"/>"
                     "<text x=\"%.1f\" y=\"14\">%s</text></g>\n",
                     LABEL_WIDTH, width, LABEL_WIDTH + width + 6, hp_readable(value, unit).text);
}

/* Sums a column by cluster. With none, it counts launches. */
static void write_plot(const page *self, const char *heading, const double *column, hp_unit unit) {
    size_t count = self->selection->clusters.count;
    memset(self->values, 0, count * sizeof *self->values);
    for (size_t i = 0; i < self->selection->cluster_of.count; i++)
        self->values[self->selection->cluster_of.items[i]] += column ? column[i] : 1;
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, self->values[i]);
    hp_output_format(self->output,
                     "<h2>%s</h2>\n<svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %d %zu\">\n",
                     heading, heading, PLOT_WIDTH, count * ROW_HEIGHT);
    for (size_t i = 0; i < count; i++)
        write_bar(self, i, largest, unit);
    hp_output_text(self->output, "</svg>\n");
}

static const double *values_of(const hp_launches *launches, const char *name) {
    uint32_t index = hp_launches_find_column(launches, name, strlen(name));
    if (index == HP_NONE || launches->columns.items[index].missing == launches->names.count)
        return NULL;
    return launches->columns.items[index].values.items;
}

static void write_page(const page *self, const char *title) {
    hp_output *output = self->output;
    hp_output_text(output,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n<title>");
    write_text(output, title, SIZE_MAX);
    hp_output_text(output, "</title>\n<style>:root{color-scheme:light dark}"
                           "body{font-family:sans-serif;max-width:60rem;margin:2rem auto}"
                           "text{font:12px monospace;fill:currentColor}rect{fill:#3b82c4}"
                           "</style>\n<h1>");
    write_text(output, title, SIZE_MAX);
    hp_output_format(output,
                     "</h1>\n<p>%zu launches in %zu clusters. Each bar has its representative's "
                     "kernel id and name.</p>\n",
                     self->launches->names.count, self->selection->clusters.count);
    const double *durations = values_of(self->launches, "duration_ns");
    const double *instructions = values_of(self->launches, "total_insts");
    if (durations)
        write_plot(self, "Profiled time in each cluster", durations, HP_UNIT_NS);
    else if (instructions)
        write_plot(self, "Warp instructions in each cluster", instructions, HP_UNIT_NONE);
    write_plot(self, "Launches in each cluster", NULL, HP_UNIT_NONE);
    hp_output_text(output, "</html>\n");
}

bool hp_histogram_write(const char *path, const char *title, const hp_selection *selection,
                        const hp_launches *launches, hp_error *error) {
    page self = {.selection = selection,
                 .launches = launches,
                 .values = calloc(selection->clusters.count, sizeof(double))};
    if (!self.values)
        return hp_fail_memory(error);
    self.output = hp_output_open(path, error);
    if (self.output)
        write_page(&self, title);
    free(self.values);
    return self.output && hp_output_close(self.output, true, error);
}
