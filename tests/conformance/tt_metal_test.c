/* tt-metal's real files. Expected files are upstream's, and expected figures come from Python's csv
 * and zlib modules, pairing each start with an end that directly follows it. */
#include <string.h>
#include <zlib.h>

#include "host/formats/readers.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

static const struct sample {
    const char *path;
    uint64_t kernels;
    int64_t kernel_ticks;
    uint64_t zones;
    int64_t zone_ticks;
    uint64_t cut;
    uint64_t points;
} samples[] = {
    {"converted-2024/add_two_ints_12col_swapped.csv", 4, 0, 4, 0, 0, 0},
    {"converted-2024/matmul_11col.csv", 240, 4738691240, 240, 4739277260, 0, 240},
    {"converted-2024/wormhole_single_core_11col.csv", 5, 16687, 5, 21625, 0, 0},
    {"derived/two_ops_24cores_15col.csv", 240, 25148407, 240, 25247480, 0, 0},
    {"excerpts/docs_12col_padded.csv", 1, 46254, 2, 55744, 0, 0},
    {"excerpts/visualizer_13col.csv", 2, 15614, 2, 17812, 0, 4},
    {"golden-2023/add_two_ints/profile_log_device.csv", 4, 188, 4, 8740, 0, 0},
    {"golden-2023/circular_trace_order/profile_log_device.csv", 1, 30, 1, 1105, 4, 0},
    {"golden-2023/compute/profile_log_device.csv", 600, 11386811961, 240, 4679072244, 0, 240},
    {"golden-2023/full_buffer_nc_b_risc/profile_log_device.csv", 0, 0, 0, 0, 4, 130},
    {"golden-2023/full_buffer_nc_b_t0_t1_t2_risc/profile_log_device.csv", 0, 0, 5, 40015006, 5, 65},
    {"golden-2023/large/profile_log_device.csv.xz", 240, 4695907187, 240, 4696482237, 0, 23160},
    {"golden-2023/matmul/profile_log_device.csv", 240, 4738691240, 240, 4739277260, 0, 240},
    {"golden-2023/missing_all_defualt_markers/profile_log_device.csv", 0, 0, 0, 0, 0, 16},
    {"golden-2023/missing_brisc/profile_log_device.csv", 2, 60, 2, 2210, 0, 0},
    {"golden-2023/multi_core_multi_launch/profile_log_device.csv", 8, 457, 8, 17694, 0, 0},
    {"golden-2023/out_of_order/profile_log_device.csv", 4, 188, 4, 8740, 0, 0},
    {"golden-2023/very_long_launch_delta/profile_log_device.csv", 6, 510952, 6, 525452, 0, 0},
    {"golden-2023/wormhole_multi_core/profile_log_device.csv", 0, 0, 280, 1720678, 3920, 0},
    {"golden-2023/wormhole_single_core/profile_log_device.csv", 5, 16687, 5, 21625, 0, 0},
    {"host/eltwise_broadcast.csv", 0, 0, 91, 15428174551, 0, 0},
    {"host/tilize_call_49.csv", 0, 0, 1, 528779848, 0, 0},
    {"host/tilize_with_val_padding.csv", 0, 0, 62, 17157630131, 0, 0},
    {"ops/bh20_oft.csv.xz", 1571, 197010388, 0, 0, 0, 50},
    {"ops/bh20_oft_integral_image_trace.csv", 21, 11398328, 0, 0, 0, 6},
    {"ops/bh_8xp150_deepseek_v3_d_p.csv.xz", 208, 79468720, 0, 0, 0, 0},
    {"ops/distilbert_2dev_2024_09.csv.xz", 404, 445358519, 8, 267806, 0, 0},
    {"ops/ops_perf_results_2025_09_18_11_39_20.csv.xz", 621, 999206798, 0, 0, 0, 50},
    {"ops/segformer_encoder_2024_10.csv.xz", 519, 127591364, 485, 199441709, 0, 0},
    {"ops/wh_clip_encoder_2.csv.xz", 1872, 63218148, 0, 0, 0, 0},
    {"readme-2023-03/host_sections.csv", 0, 0, 5, 1239355574, 0, 0},
    {"readme-2023-03/profile_log_kernel.csv", 2, 433, 0, 0, 0, 0},
    {"zones-2026/blackhole_noc_256.csv", 2, 12844, 2, 13973, 0, 50},
    {"zones-2026/blackhole_noc_4096.csv", 2, 14639, 2, 15765, 0, 50},
    {"zones-2026/wormhole_counters_mm.csv", 5, 24537, 5, 34365, 0, 59},
    {"zones-2026/wormhole_noc_A_256.csv", 2, 11569, 2, 13337, 0, 50},
};

static const struct report {
    const char *path;
    uint64_t predictions;
    int64_t predicted_ns;
    uint32_t crc; /* of a line "NAME|SHAPE" for each kernel */
} reports[] = {
    {"ops/bh20_oft.csv.xz", 388, 16349857, 0xC9462F30},
    {"ops/bh20_oft_integral_image_trace.csv", 15, 2108888, 0x7599FBCE},
    {"ops/bh_8xp150_deepseek_v3_d_p.csv.xz", 104, 24366776, 0x413E8213},
    {"ops/distilbert_2dev_2024_09.csv.xz", 159, 1030638, 0x5F066170},
    {"ops/ops_perf_results_2025_09_18_11_39_20.csv.xz", 445, 172144314, 0xBC9B36E8},
    {"ops/segformer_encoder_2024_10.csv.xz", 114, 227180, 0x5A379A5B},
    {"ops/wh_clip_encoder_2.csv.xz", 900, 9533420, 0x2608667D},
};

typedef struct {
    hp_trace *trace;
    int64_t ticks[HP_SPAN_PHASE + 1];
    struct report report;
    uint64_t placed_kernels;
} totals;

static const char *sample_path(const char *name) {
    return test_data(test_format("tt-metal/%s", name));
}

static bool add_span(void *context, const hp_span *span, hp_error *error) {
    (void)error;
    totals *sums = context;
    sums->ticks[span->kind] += span->cut ? 0 : span->duration;
    if (span->kind != HP_SPAN_KERNEL)
        return true;
    sums->placed_kernels += span->start != HP_NO_TIME;
    const char *line = test_format("%s|%s\n", hp_trace_text(sums->trace, span->name),
                                   hp_trace_text(sums->trace, span->shape));
    sums->report.crc = (uint32_t)crc32(sums->report.crc, (const Bytef *)line, (uInt)strlen(line));
    for (uint32_t i = 0; i < span->attribute_count; i++) {
        if (strcmp(hp_trace_text(sums->trace, span->attributes[i].key), "predicted_ns") == 0) {
            sums->report.predictions++;
            sums->report.predicted_ns += span->attributes[i].integer;
        }
    }
    return true;
}

static void close_trace(void *trace) {
    hp_trace_close(trace);
}

static totals add_up(const char *path) {
    hp_error error;
    totals sums = {.trace = hp_trace_open(path, &error)};
    CHECK_OK(sums.trace, &error);
    test_defer(close_trace, sums.trace);
    CHECK_OK(hp_trace_scan(sums.trace, &(hp_visitor){&sums, .span = add_span}, &error), &error);
    return sums;
}

static void check_sample(const char *path, const struct sample *expected) {
    totals sums = add_up(path);
    CHECK_INT(sums.trace->counts.spans[HP_SPAN_KERNEL], expected->kernels);
    CHECK_INT(sums.ticks[HP_SPAN_KERNEL], expected->kernel_ticks);
    CHECK_INT(sums.trace->counts.spans[HP_SPAN_ZONE], expected->zones);
    CHECK_INT(sums.ticks[HP_SPAN_ZONE], expected->zone_ticks);
    CHECK_INT(sums.trace->counts.cut_spans, expected->cut);
    CHECK_INT(sums.trace->counts.points, expected->points);
}

static void every_profile_has_the_counts_and_totals_of_an_independent_reading(void) {
    for (size_t i = 0; i < HP_COUNT(samples); i++)
        check_sample(sample_path(samples[i].path), &samples[i]);
}

static void reports_give_shapes_predictions_and_starts_without_a_warning(void) {
    for (size_t i = 0; i < HP_COUNT(reports); i++) {
        totals sums = add_up(sample_path(reports[i].path));
        CHECK_INT(sums.report.predictions, reports[i].predictions);
        CHECK_INT(sums.report.predicted_ns, reports[i].predicted_ns);
        CHECK_INT(sums.report.crc, reports[i].crc);
        CHECK_INT(sums.placed_kernels, sums.trace->counts.spans[HP_SPAN_KERNEL]);
        CHECK_INT(sums.trace->warnings.count, 0);
    }
}

static void check_exported(const char *name, const char *expected_path) {
    CHECK_TEXT(test_read(test_format("out/%s", name), NULL), test_read(expected_path, NULL));
}

static void the_expected_files_of_2023_are_reproduced(void) {
    size_t compared = 0;
    for (size_t i = 0; i < HP_COUNT(samples); i++) {
        if (!strstr(samples[i].path, "golden-2023/"))
            continue;
        const char *log = sample_path(samples[i].path);
        const char *folder = test_format("%.*s", (int)(strrchr(log, '/') - log), log);
        HILPROF(0, "export", log, "--to", "tt-metal", "-o", "out");
        const char *timestamps = test_format("%s/device_rearranged_timestamps.csv", folder);
        check_exported("device_rearranged_timestamps.csv", timestamps);
        check_exported("device_arranged_timestamps.csv", timestamps);
        compared++;
        /* Upstream wrote no statistics for Wormhole. */
        if (!strstr(samples[i].path, "wormhole")) {
            check_exported("device_stats.txt", test_format("%s/device_stats.txt", folder));
            compared++;
        }
    }
    CHECK_INT(compared, 26);
}

static void the_expected_statistics_of_a_zone_log_are_reproduced(void) {
    HILPROF(0, "export", sample_path("derived/two_ops_24cores_15col.csv"), "--to", "tt-metal", "-o",
            "out");
    check_exported("device_stats.txt",
                   sample_path("derived/two_ops_24cores_15col.device_stats.txt"));
}

static void logs_in_a_layout_that_is_written_come_out_as_they_went_in(void) {
    static const char *const logs[][2] = {
        {"golden-2023/compute/profile_log_device.csv", "profile_log_device.csv"},
        {"golden-2023/wormhole_multi_core/profile_log_device.csv", "profile_log_device.csv"},
        {"zones-2026/blackhole_noc_4096.csv", "profile_log_device.csv"},
        {"zones-2026/wormhole_counters_mm.csv", "profile_log_device.csv"},
        {"readme-2023-03/host_sections.csv", "profile_log_host.csv"},
        {"host/tilize_call_49.csv", "profile_log_host.csv"},
    };
    for (size_t i = 0; i < HP_COUNT(logs); i++) {
        HILPROF(0, "export", sample_path(logs[i][0]), "--to", "tt-metal", "-o", "out");
        check_exported(logs[i][1], sample_path(logs[i][0]));
    }
}

static void older_zone_layouts_keep_their_figures_in_the_newest(void) {
    size_t checked = 0;
    for (size_t i = 0; i < HP_COUNT(samples); i++) {
        if (!strstr(samples[i].path, "converted-2024/") && !strstr(samples[i].path, "excerpts/"))
            continue;
        HILPROF(0, "export", sample_path(samples[i].path), "--to", "tt-metal", "-o", "out");
        check_sample("out/profile_log_device.csv", &samples[i]);
        checked++;
    }
    CHECK_INT(checked, 5);
}

TEST_MAIN(TEST(every_profile_has_the_counts_and_totals_of_an_independent_reading),
          TEST(reports_give_shapes_predictions_and_starts_without_a_warning),
          TEST(the_expected_files_of_2023_are_reproduced),
          TEST(the_expected_statistics_of_a_zone_log_are_reproduced),
          TEST(logs_in_a_layout_that_is_written_come_out_as_they_went_in),
          TEST(older_zone_layouts_keep_their_figures_in_the_newest))
