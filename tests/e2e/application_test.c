/* How `record -- PROGRAM` treats the user's program. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/links/application.h"
#include "host/wire/frames.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/zones.h"

/* In the script, "$0" is the program with zones. */
#define RECORD_SCRIPT(status, script)                                                              \
    HILPROF(status, "record", "-o", "run.hpc", "--", "sh", "-c", script, ZONES_PROGRAM)

static char *await_output(test_process process, const char *part) {
    for (;; usleep(2000)) {
        char *out = test_read(test_format("/proc/self/fd/%d", process.out), NULL);
        if (strstr(out, part))
            return out;
    }
}

static pid_t lingering_pid(const char *out) {
    CHECK_CONTAINS(out, "lingering as ");
    return (pid_t)strtol(strstr(out, "lingering as ") + strlen("lingering as "), NULL, 10);
}

/* For a process that outlived its parent, and so became this one's child. */
static void check_terminated(pid_t orphan) {
    int status = 0;
    if (waitpid(orphan, &status, 0) == orphan)
        CHECK(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
    CHECK(kill(orphan, 0) != 0);
}

static void the_program_has_the_streams_and_signals_that_it_would_have_alone(void) {
    const char *script = "cat; echo oops >&2; grep ^Sig[IB] /proc/self/status; ls /proc/self/fd; "
                         "\"$0\" tour";
    test_write("input", "typed\n");
    test_result alone =
        RUN(0, "sh", "-c", "exec \"$@\" <input", "", "sh", "-c", script, ZONES_PROGRAM);
    test_result recorded = RUN(0, "sh", "-c", "exec \"$@\" <input", "", (HILPROF_PROGRAM), "record",
                               "-o", "run.hpc", "--", "sh", "-c", script, ZONES_PROGRAM);
    CHECK_CONTAINS(alone.out, "typed\nSigBlk");
    CHECK_CONTAINS(recorded.out, test_format("%srun.hpc: ", alone.out));
    CHECK_TEXT(recorded.err, "oops\n");
}

static void a_failed_program_gives_exit_3_and_keeps_its_zones(void) {
    CHECK_CONTAINS(RECORD_SCRIPT(3, "\"$0\" tour; exit 7").err, "the program exited with status 7");
    CHECK_INT(test_span_count(test_load("run.hpc"), "main", "whole"), 1);
    CHECK_CONTAINS(RECORD_SCRIPT(3, "\"$0\" tour; kill -KILL $$").err, "the program died: Killed");
    CHECK_CONTAINS(HILPROF(3, "record", "--", "./absent").err,
                   "cannot start ./absent: No such file or directory");
}

static void each_program_that_a_script_runs_in_turn_is_recorded(void) {
    RECORD_SCRIPT(0, "for i in 1 2 3; do \"$0\" tour; done; touch finished");
    CHECK(test_exists("finished"));
    const test_loaded *run = test_load("run.hpc");
    CHECK_TEXT(run->warnings, "");
    CHECK_INT(run->spans.count, 3 * 8);
    CHECK_INT(test_span_count(run, "main", "whole"), 3);
    CHECK_INT(run->trace->clocks.count, 3);
    for (size_t i = 0; i < 3; i++)
        CHECK(run->trace->clocks.items[i].alignment);
}

static void level_0_holds_from_the_first_marker(void) {
    HILPROF(0, "record", "--level", "0", "-o", "run.hpc", "--", ZONES_PROGRAM, "tour");
    CHECK_INT(test_load("run.hpc")->spans.count, 0);
}

static void the_programs_own_capture_gives_way_to_record(void) {
    RECORD_SCRIPT(0, "HILPROF_CAPTURE=own.hpc \"$0\" tour");
    CHECK(!test_exists("own.hpc"));
    CHECK_INT(test_load("run.hpc")->spans.count, 8);
}

static void the_end_of_the_duration_stops_a_program_behind_a_script(void) {
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    test_result result = HILPROF(0, "record", "--duration", "0.2", "-o", "run.hpc", "--", "sh",
                                 "-c", "\"$0\" linger; true", ZONES_PROGRAM);
    check_terminated(lingering_pid(result.out));
    CHECK_TEXT(test_load("run.hpc")->warnings, "");
}

static void the_program_does_not_outlive_a_killed_agent(void) {
    CHECK(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    test_process agent = test_start(
        ARGV((HILPROF_PROGRAM), "record", "-o", "run.hpc", "--", ZONES_PROGRAM, "linger"));
    pid_t program = lingering_pid(await_output(agent, "\n"));
    kill(agent.pid, SIGKILL);
    CHECK_INT(test_wait(agent).status, 128 + SIGKILL);
    check_terminated(program);
}

static void the_program_reads_the_terminal_and_gets_ctrl_c(void) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    CHECK(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    test_process agent = test_start(
        ARGV("sh", "-c", "exec env --default-signal setsid --ctty \"$@\" <\"$0\" 2>\"$0\"",
             ptsname(terminal), (HILPROF_PROGRAM), "record", "-o", "run.hpc", "--", "sh", "-c",
             "trap 'echo interrupted' INT; read -r keys; echo \"got $keys\"; \"$0\" linger; true",
             ZONES_PROGRAM));
    CHECK_INT(write(terminal, "0\n", 2), 2);
    (void)await_output(agent, "lingering");
    CHECK_INT(write(terminal, "\003", 1), 1);
    test_result result = test_wait(agent);
    close(terminal);
    CHECK_INT(result.status, 0);
    CHECK_CONTAINS(result.out, "got 0\n");
    CHECK_CONTAINS(result.out, "interrupted\n");
}

static hp_link_status step(hp_link *link) {
    uint8_t bytes[16];
    size_t size = 0;
    hp_error error;
    return link->read(link, bytes, sizeof bytes, &size, 1000000, &error);
}

static void a_request_meant_for_the_last_process_does_not_reach_the_next(void) {
    static const uint8_t attach[] = {0xF5, hp_wire_Kind_KIND_ATTACH};
    static const uint8_t detach[] = {0xF5, hp_wire_Kind_KIND_DETACH};
    hp_error error;
    char *const argv[] = {"sh", "-c",
                          "printf %s $HILPROF_SOCKET >new; mv new name; "
                          "while [ -e name ]; do sleep 0.01; done",
                          NULL};
    hp_link *link = hp_application_link(argv, &error);
    CHECK_OK(link, &error);
    link->write(link, attach, sizeof attach);
    while (!test_exists("name"))
        CHECK_INT(step(link), HP_LINK_TIMEOUT);

    size_t size = 0;
    const char *name = test_read("name", &size);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path + 1, name + 1, size - 1);
    int process = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    CHECK(connect(process, (struct sockaddr *)&address,
                  (socklen_t)(sizeof address.sun_family + size)) == 0);
    CHECK_INT(step(link), HP_LINK_TIMEOUT);
    link->write(link, detach, sizeof detach);
    uint8_t got[16];
    CHECK_INT(read(process, got, sizeof got), sizeof attach);
    CHECK_INT(got[1], hp_wire_Kind_KIND_ATTACH);

    CHECK_INT(write(process, "!", 1), 1);
    CHECK_INT(step(link), HP_LINK_DATA);
    link->write(link, detach, sizeof detach);
    CHECK_INT(read(process, got, sizeof got), sizeof detach);

    /* This stands for a process left in the background, which must not hold the link open. */
    CHECK(unlink("name") == 0);
    while (step(link) != HP_LINK_END) {
    }
    close(process);
    CHECK_OK(link->close(link, &error), &error);
}

TEST_MAIN(TEST(a_request_meant_for_the_last_process_does_not_reach_the_next),
          TEST(the_program_has_the_streams_and_signals_that_it_would_have_alone),
          TEST(a_failed_program_gives_exit_3_and_keeps_its_zones),
          TEST(each_program_that_a_script_runs_in_turn_is_recorded),
          TEST(level_0_holds_from_the_first_marker),
          TEST(the_programs_own_capture_gives_way_to_record),
          TEST(the_end_of_the_duration_stops_a_program_behind_a_script),
          TEST(the_program_does_not_outlive_a_killed_agent),
          TEST(the_program_reads_the_terminal_and_gets_ctrl_c))
