/* The runner against a real one-node Slurm, which the test starts in its scratch folder. */
#include <arpa/inet.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/accel_sim.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"
#include "tests/support/process.h"

#define ON_SLURM                                                                                   \
    "accel-sim", "-o", "my run", "--sample", "--traces", "gpu", "--ncu-file", "profile.csv",       \
        "--launcher", "slurm", "--json"

/* Slurm listens either everywhere or on the address of the host's name, which in a container is
 * not loopback. So its daemons are told that the host is called localhost. */
static const char *rename_the_host(const char *here) {
    test_write("name.c", "#include <stdio.h>\n"
                         "int gethostname(char *name, size_t size) {\n"
                         "    return snprintf(name, size, \"localhost\") < 0;\n"
                         "}\n");
    RUN(0, "cc", "-shared", "-fPIC", "name.c", "-o", "name.so");
    return test_format("LD_PRELOAD=%s/name.so", here);
}

static void find_free_ports(int ports[2]) {
    int sockets[2];
    for (int i = 0; i < 2; i++) {
        struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        sockets[i] = socket(AF_INET, SOCK_STREAM, 0);
        CHECK(bind(sockets[i], (struct sockaddr *)&address, size) == 0);
        CHECK(getsockname(sockets[i], (struct sockaddr *)&address, &size) == 0);
        ports[i] = ntohs(address.sin_port);
    }
    close(sockets[0]);
    close(sockets[1]);
}

static void write_configuration(const char *here, const int ports[2]) {
    const struct passwd *user = getpwuid(getuid());
    CHECK(user != NULL);
    const char *places = test_format(
        "StateSaveLocation=%s/state\nSlurmdSpoolDir=%s/spool\nSlurmctldPidFile=%s/slurmctld.pid\n"
        "SlurmdPidFile=%s/slurmd.pid\nAuthInfo=socket=%s/munge.socket\n",
        here, here, here, here, here);
    test_write("slurm.conf",
               test_format("ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort=%"
                           "d\nSlurmdPort=%d\n"
                           "CommunicationParameters=NoInAddrAny,NoCtldInAddrAny\n"
                           "SlurmUser=%s\nSlurmdUser=%s\n%s"
                           "ProctrackType=proctrack/pgid\nTaskPlugin=task/none\nMpiDefault=none\n"
                           "MailProg=/bin/true\nSelectType=select/cons_tres\n"
                           "SelectTypeParameters=CR_CPU\nSlurmdParameters=config_overrides\n"
                           "SchedulerParameters=batch_sched_delay=0,sched_interval=1\n"
                           "NodeName=node NodeAddr=127.0.0.1 CPUs=4\n"
                           "PartitionName=all Nodes=node Default=YES State=UP\n",
                           ports[0], ports[1], user->pw_name, user->pw_name, places));
    CHECK(setenv("SLURM_CONF", test_format("%s/slurm.conf", here), 1) == 0);
}

static void stop_daemon(void *process) {
    kill(((test_process *)process)->pid, SIGTERM);
    (void)test_wait(*(test_process *)process);
}

static void start_daemon(const char *const *argv) {
    test_process *process = test_keep(malloc(sizeof *process));
    *process = test_start(argv);
    test_defer(stop_daemon, process);
}

static void await_output(const char *const *argv, const char *expected) {
    for (int tries = 0; strcmp(test_wait(test_start(argv)).out, expected) != 0; tries++) {
        if (tries == 600)
            FAIL("%s never printed \"%s\"", argv[0], expected);
        (void)poll(NULL, 0, 100);
    }
}

static void release_jobs(void *unused) {
    (void)unused;
    test_write("calls.released", "");
}

static void start_cluster(void) {
    CHECK(setenv("PATH", test_format("%s:/usr/sbin", getenv("PATH")), 1) == 0);
    static const char *const programs[] = {"munged", "slurmctld", "slurmd", "sbatch"};
    for (size_t i = 0; i < sizeof programs / sizeof programs[0]; i++)
        test_need(programs[i]);
    const char *here = test_keep(getcwd(NULL, 0));
    int ports[2];
    find_free_ports(ports);
    write_configuration(here, ports);
    RUN(0, "mkdir", "state", "spool");
    RUN(0, "mungekey", "--create", "--keyfile=munge.key");
    /* munged objects to a socket in a private folder, which is just what a test wants. */
    start_daemon(ARGV(
        "munged", "--foreground", "--force", test_format("--key-file=%s/munge.key", here),
        test_format("--socket=%s/munge.socket", here), test_format("--pid-file=%s/munge.pid", here),
        test_format("--seed-file=%s/munge.seed", here)));
    test_await_file("munge.pid");
    const char *renamed = rename_the_host(here);
    start_daemon(ARGV("env", renamed, "slurmctld", "-D"));
    start_daemon(ARGV("env", renamed, "slurmd", "-D", "-N", "node"));
    test_defer(release_jobs, NULL);
    await_output(ARGV("sinfo", "--noheader", "--format=%t"), "idle\n");
    for (int i = 0; i < 2; i++)
        CHECK_INT(test_wait(test_start(ARGV("grep", "-q",
                                            test_format("7F:%04X 00000000:0000 0A", ports[i]),
                                            "/proc/net/tcp")))
                      .status,
                  0);
}

static void a_job_array_survives_an_interruption_and_only_its_failure_runs_again(void) {
    test_write_traces("gpu", ".traceg", 1);
    test_use_stand_ins();
    start_cluster();
    setenv("HANG_ON", "kernel-1.traceg", 1);
    setenv("FAIL_ON", "kernel-3.traceg", 1);
    test_process first = START_HILPROF(ON_SLURM, "--jobs", "2");
    test_await_file("calls.hanging");
    kill(first.pid, SIGTERM);
    CHECK_CONTAINS(test_wait(first).err, "3 simulations to run");
    await_output(ARGV("squeue", "--noheader", "--array", "--format=%K %T"), "0 RUNNING\n");

    setenv("FAIL_ON", "", 1);
    (void)unlink("my run/slurm/queue.txt");
    test_process second = START_HILPROF(ON_SLURM);
    test_await_file("my run/slurm/queue.txt");
    release_jobs(NULL);
    test_result result = test_wait(second);
    CHECK_CONTAINS(result.err, "1 simulations to run, and 2 finished earlier");
    CHECK_INT(result.status, 0);
    CHECK_NEAR(test_json_real(test_json(result.out), "metrics/0/total"), TEST_CYCLES, 0);
    CHECK_INT(test_count_in("calls", ": kernel-1.traceg"), 1);
    CHECK_INT(test_count_in("calls", ": kernel-3.traceg"), 2);
}

TEST_MAIN(TEST(a_job_array_survives_an_interruption_and_only_its_failure_runs_again))
