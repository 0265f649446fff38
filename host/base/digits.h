/* Numbers as text that reads back as the same number. Each function writes at most
 * HP_DIGITS_SIZE bytes, terminator included, and returns the length. */
#ifndef HP_HOST_DIGITS_H
#define HP_HOST_DIGITS_H

#include <stddef.h>
#include <stdint.h>

enum {
    HP_DIGITS_SIZE = 32
};

size_t hp_digits_unsigned(char *text, uint64_t value);
size_t hp_digits_integer(char *text, int64_t value);

/* value / 1000, exactly and with no trailing zeros: 1500 is "1.5". */
size_t hp_digits_thousandths(char *text, int64_t value);

/* A finite value, in 15 significant digits if they are enough. */
size_t hp_digits_real(char *text, double value);

#endif
