/* Random workloads on random configurations: what must hold of any run. */
#include <stdio.h>
#include <string.h>

#include "host/base/random.h"
#include "tests/support/sim_runs.h"

enum {
    SEEDS = 40,
    TASKS = 150,
    EXTERNALS = 6,
    MAX_DEPTH = 3,
    MAX_SCOPE_TASKS = 7, /* the smallest window and heap below hold that many */
};

typedef struct {
    hp_random random;
    FILE *file;
    unsigned clusters;
    bool is_graph;
    unsigned depth;
    unsigned manual_from; /* the depth of the outermost manual scope, or 0 */
    unsigned held[MAX_DEPTH + 1];
    unsigned next[MAX_DEPTH + 1];
    uint64_t ids[TASKS];
    unsigned tasks;
    unsigned runs;
} maker;

static unsigned below(maker *self, unsigned limit) {
    return (unsigned)hp_random_below(&self->random, limit);
}

static void write_kernels(maker *self) {
    static const unsigned slot_sets[] = {1, 1, 2, 2, 2, 4, 3, 5, 6, 7};
    unsigned slots = slot_sets[below(self, HP_COUNT(slot_sets))];
    bool sync_start = below(self, 12) == 0;
    unsigned blocks = 1;
    if (sync_start || below(self, 5) == 0)
        blocks += below(self, self->clusters * (sync_start ? 1U + (slots == 2) : 3));
    fprintf(self->file, "'op':'submit','kernels':[%d,%d,%d],'blocks':%u,'sync_start':%s",
            slots & 1 ? 0 : -1, slots & 2 ? 1 : -1, slots & 4 ? 2 : -1, blocks,
            sync_start ? "true" : "false");
    if (below(self, 3) == 0)
        fprintf(self->file, ",'cost_us':%u", below(self, 4));
    self->runs += blocks * (unsigned)__builtin_popcount(slots);
}

static void write_task(maker *self) {
    static const char *const directions[] = {"in", "in", "inout", "inout", "out", "nodep"};
    unsigned kind = below(self, 12);
    fputs(",{", self->file);
    if (kind > 1)
        write_kernels(self);
    else
        fprintf(self->file, "'op':'%s'", kind ? "dummy" : "alloc");
    if (kind > 0 && self->tasks > 0 && (self->is_graph || below(self, 4) == 0))
        fprintf(self->file, ",'after':[%llu]",
                (unsigned long long)self->ids[below(self, self->tasks)]);
    fprintf(self->file, ",'args':[{'dir':'new','buffer':%d,'shape':[%u]}", EXTERNALS,
            1 + below(self, 512));
    for (unsigned count = kind ? below(self, 3) : 0; count > 0; count--) {
        fprintf(self->file, ",{'dir':'%s',", directions[below(self, HP_COUNT(directions))]);
        fprintf(self->file, "'buffer':%u,", below(self, EXTERNALS));
        fprintf(self->file, "'offset':%u,'shape':[32]}", 16 * below(self, 15));
    }
    fputs("]}", self->file);
    unsigned ring = self->is_graph ? 0 : self->depth;
    self->ids[self->tasks++] = RING(ring, self->next[ring]++);
    self->held[self->depth]++;
}

static void change_scope(maker *self, bool deeper) {
    if (!deeper) {
        self->manual_from = self->manual_from == self->depth ? 0 : self->manual_from;
        self->depth--;
        fputs(",{'op':'scope_end'}", self->file);
        return;
    }
    self->held[++self->depth] = 0;
    if (!self->manual_from && below(self, 8) == 0)
        self->manual_from = self->depth;
    fprintf(self->file, ",{'op':'scope_begin','manual':%s}", self->manual_from ? "true" : "false");
}

static void write_workload(maker *self) {
    char *ops = NULL;
    size_t size = 0;
    CHECK((self->file = open_memstream(&ops, &size)) != NULL);
    while (self->tasks < TASKS) {
        bool deeper = self->depth == 0 || (self->depth < MAX_DEPTH && below(self, 2));
        if (self->held[self->depth] == MAX_SCOPE_TASKS || below(self, 6) == 0)
            change_scope(self, deeper);
        else
            write_task(self);
    }
    while (self->depth > 0)
        change_scope(self, false);
    CHECK(fclose(self->file) == 0);
    test_keep(ops);
    test_workload("{'runtime':'%s','block_dim':%u,'aicpu_thread_num':%u,'buffers':[%s,{}],"
                  "'kernels':[{'id':0,'cost_us':20,'spread':1},{'id':1,'cost_us':5,'spread':0.5}],"
                  "'ops':[%s]}",
                  self->is_graph ? "host_build_graph" : "tensormap_and_ringbuffer", self->clusters,
                  self->clusters > 21 ? 4 : 2 + below(self, 3),
                  test_repeat("{'bytes':1024,'external':true}", EXTERNALS), ops + 1);
}

typedef struct {
    int64_t first_dispatch;
    int64_t last_dispatch;
    int64_t last_finish; /* of the task, or for one that runs nothing, of what it waits for */
    int64_t ready;
    unsigned runs;
} extent;

static size_t index_of(const maker *made, uint64_t id) {
    size_t index = 0;
    while (index < TASKS && made->ids[index] != id)
        index++;
    CHECK(index < TASKS);
    return index;
}

static void check_cores(const maker *made, const test_loaded *run, extent *extents) {
    const hp_span *previous[72][2] = {{NULL}};
    for (const hp_span *span = run->spans.items; span < run->spans.items + run->spans.count;
         span++) {
        if (span->kind != HP_SPAN_KERNEL)
            continue;
        CHECK(0 <= span->dispatch && span->dispatch <= span->start && span->start <= span->end &&
              span->end <= span->finish);
        CHECK((span->func == 0) == (span->lane < made->clusters));
        const hp_span **before = previous[span->lane];
        CHECK_INT(span->token, before[0] ? before[0]->token + 1 : 1);
        CHECK(!before[0] || (before[0]->end <= span->start && before[0]->start <= span->dispatch));
        CHECK(!before[1] || before[1]->finish <= span->dispatch);
        before[1] = before[0];
        before[0] = span;

        extent *task = &extents[index_of(made, span->task)];
        if (task->runs++ == 0 || span->dispatch < task->first_dispatch)
            task->first_dispatch = span->dispatch;
        if (span->dispatch > task->last_dispatch)
            task->last_dispatch = span->dispatch;
        if (span->finish > task->last_finish)
            task->last_finish = span->finish;
    }
}

static void check_order(const maker *made, const test_loaded *run, extent *extents) {
    CHECK_INT(run->tasks.count, TASKS);
    for (size_t i = 0, edge = 0; i < TASKS; i++) {
        extent *task = &extents[i];
        CHECK_INT(run->tasks.items[i].id, made->ids[i]);
        for (; edge < run->edges.count && run->edges.items[edge].to == made->ids[i]; edge++) {
            int64_t finish = extents[index_of(made, run->edges.items[edge].from)].last_finish;
            task->ready = finish > task->ready ? finish : task->ready;
        }
        CHECK(i + 1 < TASKS || edge == run->edges.count);
        if (task->runs == 0)
            task->last_finish = task->ready;
        else
            CHECK(task->ready <= task->first_dispatch);
        if (run->tasks.items[i].flags & 1)
            CHECK_INT(task->last_dispatch, task->first_dispatch);
    }
}

static const char *random_flag(maker *self) {
    static const char *const flags[] = {
        "--task-window=8",       "--heap=18K",
        "--orch-to-sched",       "--overheads=tail=0,gap=0,head=0,dispatch=0",
        "--overheads=submit=30", "--steps"};
    return self->is_graph ? "--steps" : flags[below(self, HP_COUNT(flags))];
}

static void any_run_keeps_the_order_and_replays_to_the_same_makespan(void) {
    size_t edges = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        maker made = {.random = {seed}, .is_graph = seed % 8 == 7};
        made.clusters = 1 + below(&made, seed % 4 ? 5 : 24);
        write_workload(&made);
        const char *flag = random_flag(&made);
        const char *other_flag = random_flag(&made);
        if (strncmp(flag, other_flag, strlen("--overheads")) == 0)
            other_flag = flag;
        const test_loaded *run = SIMULATE("w.json", flag, other_flag);
        extent extents[TASKS] = {{0}};
        CHECK_INT(run->trace->counts.spans[HP_SPAN_KERNEL], made.runs);
        check_cores(&made, run, extents);
        check_order(&made, run, extents);
        edges += run->edges.count;

        HILPROF(0, "sim", "run.hpc", flag, other_flag, "-o", "again.hpc");
        CHECK_INT(test_makespan(test_load("again.hpc")), test_makespan(run));
    }
    CHECK(edges > (size_t)SEEDS * TASKS / 2);
}

TEST_MAIN(TEST(any_run_keeps_the_order_and_replays_to_the_same_makespan))
