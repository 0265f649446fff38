#include "tests/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/files.h"

test_process test_start(const char *const *argv) {
    test_process process = {
        .out = memfd_create("out", MFD_CLOEXEC),
        .err = memfd_create("err", MFD_CLOEXEC),
    };
    if (process.out < 0 || process.err < 0 || (process.pid = fork()) < 0)
        FAIL("cannot start %s: %s", argv[0], strerror(errno));
    if (process.pid == 0) {
        /* A failed case must not leave its programs running. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(process.out, STDOUT_FILENO);
        dup2(process.err, STDERR_FILENO);
        execvp(argv[0], (char *const *)argv);
        _exit(127);
    }
    return process;
}

static char *take_output(int fd) {
    char *text = test_read(test_format("/proc/self/fd/%d", fd), NULL);
    close(fd);
    return text;
}

static double seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

test_result test_wait(test_process process) {
    int status = 0;
    struct rusage usage;
    if (wait4(process.pid, &status, 0, &usage) < 0)
        FAIL("wait: %s", strerror(errno));
    return (test_result){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = take_output(process.out),
        .err = take_output(process.err),
        .peak_kib = usage.ru_maxrss,
        .cpu_s = seconds(usage.ru_utime) + seconds(usage.ru_stime),
    };
}

test_result test_expect(int status, const char *const *argv, const char *file, int line) {
    test_result result = test_wait(test_start(argv));
    if (result.status != status)
        test_fail(file, line, "%s %s: exit %d, expected %d\n%s", argv[0], argv[1] ? argv[1] : "",
                  result.status, status, result.err);
    test_pass();
    return result;
}

void test_need(const char *program) {
    if (test_wait(test_start(ARGV("sh", "-c", "command -v \"$0\"", program))).status != 0)
        test_skip(test_format("%s is not installed", program));
}
