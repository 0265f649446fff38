/* Runs jobs as children, which end when the runner does. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "agent/child.h"
#include "agent/runner/steps.h"

typedef HP_VEC(hp_child) children;

static bool start(const hp_run *run, const hp_job *job, children *running, hp_error *error) {
    hp_path script = hp_job_path(run, job, HP_JOB_SCRIPT);
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    if (nothing < 0)
        return hp_fail(error, "/dev/null: %s", strerror(errno));
    bool ok =
        (hp_vec_reserve(running, running->count + 1) || hp_fail_memory(error)) &&
        hp_child_start(&running->items[running->count],
                       (char *const[]){"/bin/sh", script.text, NULL}, nothing, nothing, error);
    running->count += ok;
    close(nothing);
    return ok;
}

/* The exit status says too little to be worth keeping: the log decides. */
static void end(children *running, size_t index) {
    hp_error status;
    (void)hp_child_end(&running->items[index], 0, &status);
    running->items[index] = running->items[--running->count];
}

/* A simulator behind a wrapper script would outlive a runner that just died of these. */
static sigset_t awaited_signals(void) {
    static const int stops[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < HP_COUNT(stops); i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&awaited, stops[i]);
    }
    return awaited;
}

/* A signal to stop is left pending, to take effect once the children have been ended. */
static bool wait_for_one(children *running, const sigset_t *awaited, hp_error *error) {
    for (;;) {
        for (size_t i = 0; i < running->count; i++)
            if (hp_child_wait(&running->items[i], 0)) {
                end(running, i);
                return true;
            }
        int number = sigtimedwait(awaited, NULL, &(struct timespec){.tv_sec = 1});
        if (number > 0 && number != SIGCHLD) {
            (void)raise(number);
            return hp_fail(error, "interrupted");
        }
    }
}

bool hp_launch_locally(hp_run *run, hp_error *error) {
    uint64_t limit = run->options->jobs ? run->options->jobs : 1;
    sigset_t awaited = awaited_signals();
    sigset_t before;
    sigprocmask(SIG_BLOCK, &awaited, &before);
    children running = {0};
    size_t next = 0;
    bool ok = true;
    while (ok && (next < run->jobs.count || running.count > 0)) {
        if (next < run->jobs.count && running.count < limit) {
            const hp_job *job = &run->jobs.items[next++];
            ok = job->finished || start(run, job, &running, error);
        } else {
            hp_jobs_show_progress(next - running.count, run->jobs.count);
            ok = wait_for_one(&running, &awaited, error);
        }
    }
    while (running.count > 0)
        end(&running, 0);
    hp_jobs_show_progress(next, next);
    hp_vec_free(&running);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return ok;
}
