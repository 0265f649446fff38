/* Runs jobs as Slurm job arrays. They outlive an interrupted runner, and the next one finds them by
 * their name, which follows from the folder's. */
#include <inttypes.h>
#include <poll.h>

#include "agent/cli.h"
#include "agent/runner/steps.h"
#include "host/base/random.h"

enum {
    ARRAY_TASKS = 1000, /* within Slurm's default MaxArraySize */
    FIRST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 30000,
    MAX_FAILED_POLLS = 5, /* in a row; a busy controller drops some */
};

static hp_path job_name(const hp_run *run) {
    hp_random hash = {0};
    for (const char *at = run->folder.text; *at; at++)
        hash.state = hp_random_next(&hash) ^ (uint8_t)*at;
    return hp_path_format("hilprof-%012" PRIx64, hp_random_next(&hash) >> 16);
}

static bool count_queued(const hp_run *run, size_t *count, hp_error *error) {
    hp_path listing = hp_run_path(run, "slurm/queue.txt");
    hp_script script = {0};
    hp_script_add(&script, "exec @ --noheader --all --array --format=%i --name=@ >@\n",
                  hp_run_tool(run, HP_TOOL_SQUEUE), job_name(run).text, listing.text);
    bool ok = hp_script_run(&script, "squeue", error);
    hp_script_free(&script);
    hp_lines lines = {.input = ok ? hp_input_open(listing.text, error) : NULL};
    if (!lines.input)
        return false;
    *count = 0;
    while ((ok = hp_lines_next(&lines, error)) && !lines.ended)
        *count += lines.line.size > 0;
    hp_input_close(lines.input);
    return ok;
}

bool hp_slurm_wait(const hp_run *run, hp_error *error) {
    size_t most = 0;
    int failures = 0;
    for (int pause_ms = FIRST_PAUSE_MS;;
         pause_ms += pause_ms < LONGEST_PAUSE_MS ? pause_ms / 8 : 0) {
        size_t queued = 0;
        failures = count_queued(run, &queued, error) ? 0 : failures + 1;
        if (failures == MAX_FAILED_POLLS)
            return false;
        if (most == 0 && queued > 0)
            hp_say("waiting for Slurm; if you interrupt this, the jobs go on, and `scancel "
                   "--name=%s` stops them",
                   job_name(run).text);
        most = queued > most ? queued : most;
        if (failures == 0)
            hp_jobs_show_progress(most - queued, most);
        if (failures == 0 && queued == 0)
            return true;
        (void)poll(NULL, 0, pause_ms);
    }
}

/* Submits unfinished jobs from *next on, as many as an array holds. */
static bool submit(const hp_run *run, size_t *next, hp_error *error) {
    hp_script array = {0};
    hp_script_put(&array, "#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n", NULL);
    size_t tasks = 0;
    for (; *next < run->jobs.count && tasks < ARRAY_TASKS; ++*next)
        if (!run->jobs.items[*next].finished)
            hp_script_add(&array, "@) exec /bin/sh @ ;;\n", hp_path_format("%zu", tasks++).text,
                          hp_job_path(run, &run->jobs.items[*next], HP_JOB_SCRIPT).text);
    hp_script_put(&array, "esac\n", NULL);

    hp_script command = {0};
    hp_script_add(&command, "cd @ && exec @ --job-name=@ --output=%A_%a.out --array=@",
                  hp_run_path(run, "slurm").text, hp_run_tool(run, HP_TOOL_SBATCH),
                  job_name(run).text, hp_path_format("0-%zu", tasks - 1).text);
    if (run->options->jobs)
        hp_script_add(&command, "%@", hp_path_format("%" PRIu64, run->options->jobs).text);
    hp_script_put(&command, " array.sh\n", NULL);
    bool ok =
        tasks == 0 ||
        (hp_script_save(&array, hp_run_path(run, "slurm/array.sh").text, error) &&
         hp_run_script(run, &command, "submitting to Slurm", error) && hp_slurm_wait(run, error));
    hp_script_free(&array);
    hp_script_free(&command);
    return ok;
}

bool hp_launch_on_slurm(hp_run *run, hp_error *error) {
    bool ok = hp_output_folder(hp_run_path(run, "slurm").text, error);
    for (size_t next = 0; ok && next < run->jobs.count;)
        ok = submit(run, &next, error);
    return ok;
}
