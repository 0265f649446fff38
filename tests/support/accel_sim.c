#include "tests/support/accel_sim.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"
#include "tests/support/wires.h"

void test_write_traces(const char *folder, const char *ending, int first) {
    static const char *const names[] = {"gemm", "relu", "pool"};
    static const int cycles[] = {9000, 100, 700};
    RUN(0, "mkdir", "-p", folder);
    const char *profile = "name,duration_ns\n";
    const char *list = "";
    for (int i = 0; i < TEST_LAUNCHES; i++) {
        const char *name = names[i % 3];
        int time = cycles[i % 3];
        const char *file = test_format("kernel-%d%s", first + i, ending);
        profile = test_format("%s\"void net::%s<float, 2>(float *)\",%d\n", profile, name, time);
        list = test_format("%s%s\n", list, file);
        test_write(test_format("%s/%s", folder, file),
                   test_format("-kernel name = _ZN3net4%sIfLi2EEEvPf\n-kernel id = %d\n"
                               "-grid dim = (2,3,1)\n"
                               "GPGPU-Sim Cycle 5401: Load instr from L1D cache at SM 0\n"
                               "thread block = 0,0,0\nkernel_name = _ZN3net4%sIfLi2EEEvPf \n"
                               "kernel_launch_uid = 1 \ngpu_sim_cycle = %d\ngpu_sim_insn = %d\n"
                               "L2_total_cache_misses = %d\ngpgpu_simulation_time = (1 sec)\n",
                               name, first + i, name, time, 2 * time, time));
    }
    test_write("profile.csv", profile);
    test_write(test_format("%s/kernelslist.g", folder), list);
}

void test_use_stand_ins(void) {
    const char *here = test_keep(getcwd(NULL, 0));
    test_write("gpgpusim.config", "-gpgpu_cache:dl1  S:4:128:64,L:T:m:L:L,A:512:8,16:0,32 # L1\n"
                                  "#-gpgpu_cache:dl1 N:64:128:6,L:L:m:N:H,S:64:8,8\n"
                                  "-gpgpu_cache:dl2 S:32:128:24,L:B:m:L:P,A:192:4,32:0,32\n"
                                  "-gpgpu_cache:dl2_texture_only 0\n");
    test_write("trace.config", "");
    test_write("tracer.so", "");
    const char *const variables[][2] = {
        {"HILPROF_NCU", STAND_IN("ncu.sh")},
        {"HILPROF_TRACER", "tracer.so"},
        {"HILPROF_POST_PROCESSOR", STAND_IN("post_processor.sh")},
        {"HILPROF_SIMULATOR", STAND_IN("simulator.sh")},
        {"HILPROF_GPGPUSIM_CONFIG", "gpgpusim.config"},
        {"HILPROF_TRACE_CONFIG", "trace.config"},
        {"CALLS", test_format("%s/calls", here)},
        {"PROFILE", test_format("%s/profile.csv", here)},
        {"ACCELSIM_ROOT", ""},
        {"FAIL_ON", ""},
        {"HANG_ON", ""},
        {"NEW_TRACER", ""},
    };
    for (size_t i = 0; i < sizeof variables / sizeof variables[0]; i++)
        CHECK(setenv(variables[i][0], variables[i][1], 1) == 0);
}

size_t test_count_in(const char *path, const char *part) {
    size_t count = 0;
    for (const char *at = test_exists(path) ? test_read(path, NULL) : ""; (at = strstr(at, part));
         at++)
        count++;
    return count;
}

static bool exists(const void *path) {
    return test_exists(path);
}

void test_await_file(const char *path) {
    test_await(exists, path);
}
