/* How fast `hilprof sim` runs empty tasks, from its start to a closed capture file. The peer in the
 * same run is the model alone, at level 0; a2a3sim's own figures are quoted, not measured. */
#include <math.h>
#include <stdio.h>

#include "tests/support/bench.h"
#include "tests/support/check.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

enum {
    TASKS = 2000000,
    LONG_RUN_TASKS = 10000000,
    REPEATS = 3,
};

typedef struct {
    double per_s;
    double per_cpu_s;
    double peak_mib;
} figures;

static figures run_once(int tasks, const char *level, const char *clusters, const char *threads) {
    double began_s = bench_now_s();
    test_result result =
        HILPROF(0, "sim", "empty", "--size", test_format("%d", tasks), "--level", level,
                "--block-dim", clusters, "--aicpu-threads", threads, "--json");
    double took_s = bench_now_s() - began_s;
    yajl_val summary = test_json(result.out);
    CHECK_INT(test_json_int(summary, "kernels"), tasks);
    CHECK_INT(test_json_int(summary, "lost_events"), 0);
    /* A task, its envelope, and its dispatch, start, end and finish. */
    CHECK(*level == '0' || test_json_int(summary, "events") > INT64_C(6) * tasks);
    return (figures){tasks / took_s, tasks / result.cpu_s, (double)result.peak_kib / 1024};
}

static figures best_of(const char *level, const char *clusters, const char *threads) {
    figures best = {0};
    for (int i = 0; i < REPEATS; i++) {
        figures next = run_once(TASKS, level, clusters, threads);
        best.per_s = fmax(best.per_s, next.per_s);
        best.per_cpu_s = fmax(best.per_cpu_s, next.per_cpu_s);
        best.peak_mib = fmax(best.peak_mib, next.peak_mib);
    }
    return best;
}

int main(void) {
    bench_enter_scratch();
    bench_heading("Simulator: 2 million empty tasks at level 3, best of 3");
    figures full = best_of("3", "24", "4");
    figures bare = best_of("0", "24", "4");
    bench_figure("24 clusters", full.per_s, "tasks/s", BENCH_AT_LEAST, 1e6,
                 test_format("level 0 %.0f; a2a3sim, quoted, 2700", bare.per_s));
    bench_figure("24 clusters, by CPU time", full.per_cpu_s, "tasks/s", BENCH_NO_TARGET, 0,
                 test_format("level 0 %.0f", bare.per_cpu_s));
    bench_figure("1 cluster", best_of("3", "1", "2").per_s, "tasks/s", BENCH_NO_TARGET, 0,
                 "a2a3sim, quoted, 146000");
    bench_figure("memory for 10 million tasks", run_once(LONG_RUN_TASKS, "3", "24", "4").peak_mib,
                 "MiB", BENCH_AT_MOST, 256, test_format("2 million %.0f", full.peak_mib));
    return bench_status();
}
