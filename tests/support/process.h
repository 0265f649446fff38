/* Runs programs as a user would. Output lasts until the case ends. */
#ifndef TEST_PROCESS_H
#define TEST_PROCESS_H

#include <sys/types.h>

#define HILPROF_PROGRAM TEST_BUILD_DIR "/hilprof"

typedef struct {
    int status; /* the exit code, or 128 plus the signal */
    char *out;
    char *err;
    long peak_kib;
    double cpu_s;
} test_result;

typedef struct {
    pid_t pid;
    int out;
    int err;
} test_process;

/* `argv` ends with NULL; the program is searched on PATH. */
test_process test_start(const char *const *argv);
test_result test_wait(test_process process);

/* Runs it and fails the case, showing its messages, unless it exits with `status`. */
test_result test_expect(int status, const char *const *argv, const char *file, int line);

/* Skips the test program unless `program` is on PATH. */
void test_need(const char *program);

#define ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})
#define RUN(status, ...) test_expect((status), ARGV(__VA_ARGS__), __FILE__, __LINE__)
#define START_HILPROF(...) test_start(ARGV((HILPROF_PROGRAM), __VA_ARGS__))
#define HILPROF(status, ...) RUN((status), (HILPROF_PROGRAM), __VA_ARGS__)

#endif
