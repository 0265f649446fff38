/* Decimal numbers as tools and spreadsheets write them, read without the locale and without a
 * detour through floating point. */
#ifndef HP_HOST_NUMBER_H
#define HP_HOST_NUMBER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* digits * 10^exponent, as written: "1.50" is 150 * 10^-2, and "1.5e6" is 15 * 10^5. */
typedef struct {
    uint64_t digits;
    int32_t exponent;
    bool negative;
    bool has_exponent;  /* it was written with one */
    bool has_more;      /* digits other than 0 follow those that fit in 64 bits */
    uint8_t next_digit; /* the first that did not fit */
} hp_number;

/* Reads all of the text: a sign, digits, a fraction after `decimal_mark` ('.' or ',') and an
 * exponent. The other mark, a space or an apostrophe may separate thousands, but only between
 * whole groups of three, so "1,5" is never 15. False if the text is anything else. */
bool hp_number_parse(const char *text, size_t size, char decimal_mark, hp_number *number);

/* The nearest double; infinite if the number is too large for one. */
double hp_number_real(const hp_number *number);

typedef enum {
    HP_SCALED_EXACT,
    HP_SCALED_ROUNDED, /* to the nearest, a half away from zero */
    HP_SCALED_TOO_LARGE,
} hp_scaled;

/* The number times 10^power as an integer: power 3 turns microseconds into nanoseconds. */
hp_scaled hp_number_scale(const hp_number *number, int power, int64_t *value);

#endif
