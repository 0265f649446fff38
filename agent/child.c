#include "agent/child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "host/base/vec.h"

enum {
    TERMINATE_MS = 1000,
    CLEAN_UP_MS = 5000, /* for the user's own program, which may have work to save */
    POLL_MS = 2,
};

typedef struct {
    char *const *argv;
    char *const *environment;
    bool in_foreground;
    int input; /* these two only in the background */
    int output;
} launch;

static bool leave_the_terminal(const launch *wanted) {
    (void)signal(SIGTTOU, SIG_IGN); /* it may write to the terminal from the background */
    setpgid(0, 0);
    return dup2(wanted->input, STDIN_FILENO) >= 0 && dup2(wanted->output, STDOUT_FILENO) >= 0;
}

/* Runs in the child. The cause of a failure goes back through `report`. */
static _Noreturn void become(const launch *wanted, int report) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGXFSZ, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, wanted->in_foreground ? SIGTERM : SIGKILL);
    if (wanted->in_foreground || leave_the_terminal(wanted))
        execvpe(wanted->argv[0], wanted->argv, wanted->environment);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
}

static bool start(hp_child *child, const launch *wanted, hp_error *error) {
    const char *name = wanted->argv[0];
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return hp_fail_link(error, "cannot start %s: %s", name, strerror(errno));
    child->in_foreground = wanted->in_foreground;
    child->pid = fork();
    if (child->pid == 0)
        become(wanted, report[1]);
    int cause = child->pid < 0 ? errno : 0;
    close(report[1]);
    while (cause == 0 && read(report[0], &cause, sizeof cause) < 0 && errno == EINTR) {
    }
    close(report[0]);
    if (cause == 0) {
        child->exited = (int)syscall(SYS_pidfd_open, child->pid, 0);
        return true;
    }
    if (child->pid > 0)
        waitpid(child->pid, NULL, 0);
    bool is_absent = cause == ENOENT && !strchr(name, '/');
    return hp_fail_link(error, "cannot start %s: %s", name,
                        is_absent ? "it is not installed" : strerror(cause));
}

bool hp_child_start(hp_child *child, char *const *argv, int input, int output, hp_error *error) {
    return start(child, &(launch){argv, environ, false, input, output}, error);
}

bool hp_child_start_in_foreground(hp_child *child, char *const *argv, char *setting,
                                  hp_error *error) {
    size_t name_size = strcspn(setting, "=") + 1;
    HP_VEC(char *) environment = {0};
    bool ok = hp_vec_push(&environment, setting);
    for (char **entry = environ; ok && *entry; entry++)
        ok = strncmp(*entry, setting, name_size) == 0 || hp_vec_push(&environment, *entry);
    ok = ((ok && hp_vec_push(&environment, NULL)) || hp_fail_memory(error)) &&
         start(child, &(launch){argv, environment.items, .in_foreground = true}, error);
    hp_vec_free(&environment);
    return ok;
}

/* It stays a zombie, so that its group's id cannot be reused before the group is stopped. */
static bool has_exited(const hp_child *child) {
    siginfo_t news = {0};
    return waitid(P_PID, (id_t)child->pid, &news, WEXITED | WNOHANG | WNOWAIT) != 0 || news.si_pid;
}

bool hp_child_wait(const hp_child *child, int timeout_ms) {
    /* In short steps, since some sandboxes have no pidfd and poll() then only sleeps. */
    struct pollfd wanted = {.fd = child->exited, .events = POLLIN};
    for (int left_ms = timeout_ms; !has_exited(child); left_ms -= POLL_MS) {
        if (left_ms <= 0)
            return false;
        (void)poll(&wanted, 1, POLL_MS);
    }
    return true;
}

bool hp_child_end(hp_child *child, int grace_ms, hp_error *error) {
    bool by_itself = hp_child_wait(child, grace_ms);
    pid_t target = child->in_foreground ? child->pid : -child->pid;
    if (!by_itself && grace_ms > 0) {
        kill(target, SIGTERM);
        (void)hp_child_wait(child, child->in_foreground ? CLEAN_UP_MS : TERMINATE_MS);
    }
    kill(target, SIGKILL);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR) {
    }
    if (child->exited >= 0)
        close(child->exited);
    bool interrupted = child->in_foreground && WIFSIGNALED(status) && WTERMSIG(status) == SIGINT;
    if (!by_itself || status == 0 || interrupted)
        return true;
    if (WIFSIGNALED(status))
        return hp_fail_link(error, "the program died: %s", strsignal(WTERMSIG(status)));
    return hp_fail_link(error, "the program exited with status %d", WEXITSTATUS(status));
}
