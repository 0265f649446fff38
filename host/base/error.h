/* The host library's one error type. A function that can fail returns false (or NULL) and fills
 * the hp_error it was given; nothing in the library prints or exits. */
#ifndef HP_HOST_ERROR_H
#define HP_HOST_ERROR_H

#include <stdbool.h>

/* The values are the program's exit codes. */
typedef enum {
    HP_ERROR_NONE = 0,
    HP_ERROR_CHECK = 1, /* a check that the user asked for failed */
    HP_ERROR_INPUT = 2, /* wrong usage, a bad file, or no room for the result */
    HP_ERROR_LINK = 3,  /* a link or a device failed */
} hp_error_kind;

typedef struct {
    hp_error_kind kind;
    char message[1024]; /* file, place and cause: `run.csv:14: "x" is "fast", expected a number` */
} hp_error;

#define HP_PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

void hp_error_set(hp_error *error, hp_error_kind kind, const char *format, ...) HP_PRINTF(3);

/* Puts "PREFIX: " before the message, for a caller that knows the file or the place. */
void hp_error_prefix(hp_error *error, const char *format, ...) HP_PRINTF(2);

static inline bool hp_failed(void) {
    return false;
}

/* Each sets the error and is false, so that a function can `return hp_fail(...)`. */
#define hp_fail(error, ...) (hp_error_set((error), HP_ERROR_INPUT, __VA_ARGS__), hp_failed())
#define hp_fail_link(error, ...) (hp_error_set((error), HP_ERROR_LINK, __VA_ARGS__), hp_failed())
#define hp_fail_memory(error) hp_fail((error), "out of memory")

#endif
