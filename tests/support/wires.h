/* The far ends of links: terminals and sockets for a test to put a device on. Descriptors are
 * closed, and devices killed, when the case ends. */
#ifndef TEST_WIRES_H
#define TEST_WIRES_H

#include <stdbool.h>
#include <sys/types.h>

/* A raw pseudo-terminal. Returns the master, and the path that stands for the serial port. */
int test_open_terminal(const char **path);

/* Listens on a free port of 127.0.0.1, and gives it as "tcp:127.0.0.1:PORT". */
int test_listen(const char **link);
int test_accept(int listener);

/* Checks a descriptor, and has it closed with the others. */
int test_close_later(int fd);

/* Closes a descriptor from above before the case ends. */
void test_hang_up(int fd);

/* Starts a program with `fd` as its standard input and output. */
pid_t test_start_device(int fd, const char *const *argv);
pid_t test_start_between(int input, int output, const char *const *argv);
void test_kill(pid_t pid);

/* Polls until the condition holds, and fails the case if it never does. */
void test_await(bool (*holds)(const void *argument), const void *argument);

/* Waits until a capture that is being written holds this many kernel runs. */
void test_await_kernels(const char *path, unsigned count);

#endif
