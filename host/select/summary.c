#include "host/select/summary.h"

#include <math.h>

#include "host/base/grid.h"

static hp_grid cluster_grid(const hp_select_result *result) {
    static const hp_grid_column columns[] = {
        {"cluster_id", "Cluster", HP_UNIT_NONE},
        {"kernel_count", "Launches", HP_UNIT_NONE},
        {"representative_id", "Kernel id", HP_UNIT_NONE},
        {"duration_ns", "Duration", HP_UNIT_NS},
        {"representative_name", "Kernel", HP_UNIT_NONE},
        {"weight", NULL, HP_UNIT_NONE},
    };
    hp_grid grid = {.columns = columns, .column_count = HP_COUNT(columns)};
    const hp_launch_column *durations = &result->launches.columns.items[HP_DURATION_COLUMN];
    bool timed = durations->missing < durations->values.count;
    for (size_t i = 0; i < result->selection.clusters.count; i++) {
        const hp_cluster *cluster = &result->selection.clusters.items[i];
        hp_grid_integer(&grid, (int64_t)i + 1);
        hp_grid_integer(&grid, cluster->launch_count);
        hp_grid_integer(&grid, (int64_t)cluster->representative + 1);
        hp_grid_real(&grid, timed ? durations->values.items[cluster->representative] : NAN);
        hp_grid_text(&grid, hp_launch_name(&result->launches, cluster->representative));
        hp_grid_real(&grid, cluster->weight);
    }
    return grid;
}

static const char *use_of(const hp_select_result *result, size_t column) {
    const hp_launch_column *source = &result->launches.columns.items[column];
    if (source->missing == source->values.count)
        return "empty";
    if (!result->plan.columns.items[column].varies)
        return "constant";
    return result->plan.ignored.items[column] ? "ignored" : "feature";
}

/* People are shown only what is out of the ordinary. */
static const char *remark_on(const hp_select_result *result, size_t column) {
    const char *use = use_of(result, column);
    if (column == result->plan.score && result->pks.max_k > 1)
        return strcmp(use, "ignored") == 0 ? "score only" : "score";
    return strcmp(use, "feature") == 0 ? "" : use;
}

static hp_grid column_grid(const hp_select_result *result) {
    static const hp_grid_column columns[] = {
        {"name", "Column", HP_UNIT_NONE},
        {"total", "Total", HP_UNIT_NONE},
        {"projected", "Projected", HP_UNIT_NONE},
        {"error_percent", "Error", HP_UNIT_PERCENT},
        {"missing", NULL, HP_UNIT_NONE},
        {NULL, "Missing, as 0", HP_UNIT_NONE},
        {"use", NULL, HP_UNIT_NONE},
        {NULL, "Note", HP_UNIT_NONE},
    };
    hp_grid grid = {.columns = columns, .column_count = HP_COUNT(columns)};
    const hp_selection *selection = &result->selection;
    for (size_t i = 0; i < result->launches.columns.count; i++) {
        const hp_launch_column *source = &result->launches.columns.items[i];
        hp_projection projection = {NAN, NAN, NAN};
        if (source->missing < source->values.count)
            projection = hp_project(selection->clusters.items, selection->clusters.count,
                                    &result->plan.columns.items[i]);
        hp_grid_text(&grid, source->name);
        hp_grid_real(&grid, projection.total);
        hp_grid_real(&grid, projection.projected);
        hp_grid_real(&grid, 100 * fabs(projection.error));
        hp_grid_integer(&grid, (int64_t)source->missing);
        hp_grid_integer(&grid, source->missing > 0 ? (int64_t)source->missing : INT64_MIN);
        hp_grid_text(&grid, use_of(result, i));
        hp_grid_text(&grid, remark_on(result, i));
    }
    return grid;
}

static double speedup(const hp_select_result *result) {
    return hp_selection_speedup(&result->selection,
                                &result->plan.columns.items[HP_DURATION_COLUMN]);
}

static void print_method(const hp_pks_details *details, hp_output *output) {
    if (details->bypassed)
        hp_output_format(output, "With %d launches or fewer, each is its own cluster.\n",
                         HP_PKS_MAX_K);
    else if (details->max_k == 1)
        hp_output_text(output, "No feature tells one launch from another.\n");
    else
        hp_output_format(output, "%zu principal %s %s of the variance.\n", details->components,
                         details->components == 1 ? "component holds" : "components hold",
                         hp_readable(100 * details->variance, HP_UNIT_PERCENT).text);
}

void hp_selection_print(const hp_select_result *result, hp_output *output) {
    size_t count = result->launches.names.count;
    if (result->launches.provenance)
        hp_output_format(output, "Not measured on hardware: %s.\n\n", result->launches.provenance);
    hp_output_format(output, "Selected %zu of %zu launch%s", result->selection.clusters.count,
                     count, count == 1 ? "" : "es");
    if (isfinite(speedup(result)))
        hp_output_format(output, ", a speed-up of %.1fx.\n", speedup(result));
    else
        hp_output_text(output, ". They have no duration, so the speed-up is unknown.\n");
    print_method(&result->pks, output);

    hp_grid grids[] = {cluster_grid(result), column_grid(result)};
    for (size_t i = 0; i < HP_COUNT(grids); i++) {
        hp_output_char(output, '\n');
        hp_grid_print(&grids[i], output);
        hp_grid_free(&grids[i]);
    }
}

void hp_selection_write_json(const hp_select_result *result, hp_output *output) {
    const hp_pks_details *details = &result->pks;
    hp_json_out json = hp_json_out_begin(output, 2);
    hp_json_out_text(&json, "method", details->bypassed ? "all" : "pks");
    hp_json_out_text(&json, "origin", hp_origin_name(result->launches.origin));
    hp_json_out_unsigned(&json, "launches", result->launches.names.count);
    hp_json_out_real(&json, "speedup", speedup(result));
    hp_json_out_unsigned(&json, "seed", result->seed);
    hp_json_out_text(&json, "score_column",
                     result->launches.columns.items[result->plan.score].name);
    hp_json_out_unsigned(&json, "components", details->components);
    hp_json_out_real(&json, "variance_percent", round(1e4 * details->variance) / 100);

    hp_grid clusters = cluster_grid(result);
    hp_grid columns = column_grid(result);
    hp_grid_write_json(&clusters, &json, "clusters");
    hp_grid_write_json(&columns, &json, "columns");
    hp_json_out_end(&json);
    hp_grid_free(&clusters);
    hp_grid_free(&columns);
}
