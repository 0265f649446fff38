#include "host/report/explain_verdict.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "host/base/grid.h"
#include "host/trace/provenance.h"

#define TIME(ns) hp_readable((double)(ns), HP_UNIT_NS).text
#define SHARE(part, ns) hp_readable(hp_part_percent((part), (double)(ns)), HP_UNIT_PERCENT).text

static const struct {
    const char *name;
    const char *cause;
    const char *taker; /* of the limit's share */
} limits[] = {
    [HP_LIMIT_UNKNOWN] = {"unknown", NULL, NULL},
    [HP_LIMIT_KERNELS] = {"kernels", "its kernels", "they take"},
    [HP_LIMIT_DEPENDENCIES] = {"dependencies", "its dependencies",
                               "kernels, mostly waiting for each other's results, take"},
    [HP_LIMIT_CORES] = {"cores", "its cores", "kernels, mostly queueing for a core, take"},
    [HP_LIMIT_SUBMITS] = {"submits", "submitting", "waiting for tasks to be submitted takes"},
    [HP_LIMIT_SCHEDULER] = {"scheduler", "scheduling",
                            "getting from one task's end to the next one's start takes"},
    [HP_LIMIT_GAPS] = {"gaps", "something other than its kernels", "the gaps between them take"},
};

const char *hp_limit_name(hp_limit limit) {
    return limits[limit].name;
}

double hp_part_percent(const hp_explained_part *part, double ns) {
    return part->makespan_ns > 0 ? 100 * ns / (double)part->makespan_ns : NAN;
}

static void say(hp_verdict *verdict, const char *format, ...) HP_PRINTF(2);
static void say(hp_verdict *verdict, const char *format, ...) {
    char *sentence = NULL;
    va_list arguments;
    va_start(arguments, format);
    int size = vasprintf(&sentence, format, arguments);
    va_end(arguments);
    if (size >= 0 && hp_vec_push(&verdict->sentences, sentence))
        return;
    if (size >= 0)
        free(sentence);
    verdict->out_of_memory = true;
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void say_provenance(hp_verdict *verdict, const hp_trace *trace) {
    const char *label = hp_provenance_label(trace);
    if (label)
        say(verdict, "Not measured on hardware: %s.", label);
    if (trace->lost_events > 0)
        say(verdict, "%s%" PRIu64 " %s lost, so a stall below may be work that was not recorded.",
            trace->lost_at_least ? "At least " : "", trace->lost_events,
            trace->lost_events == 1 ? "event was" : "events were");
    else if (!trace->complete || trace->lost_at_least || trace->counts.cut_spans > 0)
        say(verdict, "The recording is incomplete, so this covers only what it holds.");
}

static void say_limit(hp_verdict *verdict, const hp_trace *trace, const hp_explained_part *part) {
    if (part->limit == HP_LIMIT_SUBMITS && part->limit_ns == part->submitting_ns)
        say(verdict,
            "This run of %s is limited by submitting: one lane does so for %s of it, so "
            "the stalls on the path that it waited on matter little.",
            TIME(part->makespan_ns), SHARE(part, part->limit_ns));
    else
        say(verdict, "This run of %s is limited by %s: %s %s of the path that it waited on.",
            TIME(part->makespan_ns), limits[part->limit].cause, limits[part->limit].taker,
            SHARE(part, part->limit_ns));
    const hp_kernel_use *top = &part->kernels.items[0];
    say(verdict, "The kernel that counts most on that path is %s, with %s (%s).",
        hp_trace_text(trace, top->name), TIME(top->path_ns), SHARE(part, top->path_ns));
    if (part->edges == HP_EDGES_USED)
        say(verdict,
            "Its longest chain of dependent work is %s (%s) in %zu task%s; while those take as "
            "long, no schedule can be faster.",
            TIME(part->chain.compute_ns), SHARE(part, part->chain.compute_ns),
            part->chain.steps.count, plural(part->chain.steps.count));
    double busy_ns = 0;
    for (size_t i = 0; i < part->cores.count; i++)
        busy_ns += (double)part->cores.items[i].busy_ns;
    if (part->cores.count == 1)
        say(verdict, "Its one core is busy %s of the time.", SHARE(part, busy_ns));
    else
        say(verdict, "Its %zu cores are busy %s of the time, on average.", part->cores.count,
            SHARE(part, busy_ns / (double)part->cores.count));
}

static void say_slow_step(hp_verdict *verdict, const hp_trace *trace,
                          const hp_explanation *explanation, uint32_t device) {
    for (size_t i = 0; i < explanation->steps.count; i++) {
        const hp_step_total *step = &explanation->steps.items[i];
        if (step->device == device) {
            say(verdict, "The slowest step of submitting is %s, with %s in all.",
                hp_trace_text(trace, step->name), TIME(step->total_ns));
            return;
        }
    }
    say(verdict, "Timing the steps of a submit would tell which of them is slow.");
}

static void say_doubts(hp_verdict *verdict, const hp_explained_part *part) {
    if (part->edges == HP_EDGES_IDS_REPEAT)
        say(verdict, "Task ids repeat, as after a reset, so dependencies and submits are not "
                     "followed.");
    if (part->edges == HP_EDGES_OTHER_CLOCKS)
        say(verdict, "The cores' clocks are not aligned, so dependencies are not followed.");
    if (part->hides_dispatches)
        say(verdict, "The scheduler's clock is not aligned with the cores', so their times are "
                     "not compared.");
    if (part->early_edges > 0)
        say(verdict, "Left out: %" PRIu64 " edge%s whose consumer began before its producer ended.",
            part->early_edges, plural(part->early_edges));
    if (part->untimed_runs > 0)
        say(verdict, "Left out: %" PRIu64 " run%s with no start time.", part->untimed_runs,
            plural(part->untimed_runs));
    if (part->bound_ns > 0)
        say(verdict, "Its times come from several clocks, so each gap may be off by up to %s.",
            TIME(2 * part->bound_ns));
}

static void say_what_tells_more(hp_verdict *verdict, const hp_trace *trace,
                                const hp_explained_part *part) {
    bool is_a2a3 = strncmp(trace->format, "a2a3", strlen("a2a3")) == 0;
    bool has_levels = is_a2a3 || trace->devices.items[part->device].boots > 0;
    if (has_levels && trace->level < 2)
        say(verdict, "Level 2 (tasks) would add %sdispatch and completion delays.",
            is_a2a3 ? "" : "dependencies, and ");
    else if (part->dispatch_delay.count == 0 && !part->hides_dispatches)
        say(verdict, "The trace has no dispatch times, which would tell what the gaps are.");
    else if (!part->knows_submits && trace->counts.spans[HP_SPAN_SUBMIT] == 0)
        say(verdict,
            "Scheduling here includes any wait for a submit; the submit envelopes of "
            "level %s would tell them apart.",
            is_a2a3 ? "4" : "3 (full)");
    if (part->edges == HP_EDGES_ABSENT && (is_a2a3 || !has_levels || trace->level >= 2))
        say(verdict, "It has no dependency edges, so its tasks count as independent%s.",
            is_a2a3 ? "; a deps.json beside the capture would give any" : "");
}

static void say_totals(hp_verdict *verdict, const hp_trace *trace, const hp_explained_part *part) {
    double total_ns = 0;
    for (size_t i = 0; i < part->kernels.count; i++)
        total_ns += (double)part->kernels.items[i].total_ns;
    say(verdict, "Kernels take %s in all, and %s takes the most: %s.", TIME(total_ns),
        hp_trace_text(trace, part->kernels.items[0].name), TIME(part->kernels.items[0].total_ns));
    say(verdict, "The runs have no extent in time, so nothing tells what they waited for.");
}

static void say_longest_part(hp_verdict *verdict, const hp_trace *trace,
                             const hp_explanation *explanation) {
    const hp_explained_part *part = &explanation->parts.items[0];
    if (explanation->parts.count > 1)
        say(verdict,
            "The trace has %zu parts, on separate devices, boots or clocks. This is about the "
            "longest, on %s.",
            explanation->parts.count,
            hp_trace_text(trace, trace->devices.items[part->device].name));
    if (part->makespan_ns <= 0) {
        say_totals(verdict, trace, part);
        return;
    }
    say_limit(verdict, trace, part);
    if (part->limit == HP_LIMIT_SUBMITS)
        say_slow_step(verdict, trace, explanation, part->device);
    say_doubts(verdict, part);
    say_what_tells_more(verdict, trace, part);
}

bool hp_verdict_make(const hp_trace *trace, const hp_explanation *explanation, hp_verdict *verdict,
                     hp_error *error) {
    *verdict = (hp_verdict){0};
    say_provenance(verdict, trace);
    if (explanation->parts.count > 0)
        say_longest_part(verdict, trace, explanation);
    else
        say(verdict, "The trace has no kernel run with a duration, so there is no path to explain. "
                     "Level 1 (kernels) records them.");
    return !verdict->out_of_memory || hp_fail_memory(error);
}

void hp_verdict_free(hp_verdict *verdict) {
    for (size_t i = 0; i < verdict->sentences.count; i++)
        free(verdict->sentences.items[i]);
    hp_vec_free(&verdict->sentences);
}
