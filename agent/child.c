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

enum {
    TERMINATE_MS = 1000,
    POLL_MS = 2,
};

/* Runs in the child. The cause of a failure goes back through `report`. */
static _Noreturn void become(char *const *argv, int input, int output, int report) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    (void)signal(SIGPIPE, SIG_DFL);
    (void)signal(SIGTTOU, SIG_IGN); /* it may write to the terminal from the background */
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (dup2(input, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0)
        execvp(argv[0], argv);
    int cause = errno;
    _exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
}

bool hp_child_start(hp_child *child, char *const *argv, int input, int output, hp_error *error) {
    int report[2];
    if (pipe2(report, O_CLOEXEC) != 0)
        return hp_fail_link(error, "cannot start %s: %s", argv[0], strerror(errno));
    child->pid = fork();
    if (child->pid == 0)
        become(argv, input, output, report[1]);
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
    return hp_fail_link(error, "cannot start %s: %s", argv[0],
                        cause == ENOENT ? "it is not installed" : strerror(cause));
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
    if (!by_itself && grace_ms > 0) {
        kill(-child->pid, SIGTERM);
        (void)hp_child_wait(child, TERMINATE_MS);
    }
    kill(-child->pid, SIGKILL);
    int status = 0;
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR) {
    }
    if (child->exited >= 0)
        close(child->exited);
    if (!by_itself || status == 0)
        return true;
    if (WIFSIGNALED(status))
        return hp_fail_link(error, "the program died: %s", strsignal(WTERMSIG(status)));
    return hp_fail_link(error, "the program exited with status %d", WEXITSTATUS(status));
}
