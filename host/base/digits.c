#include "host/base/digits.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t magnitude(int64_t value) {
    return value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
}

/* An export is mostly integers, and snprintf takes several times as long over them. */
size_t hp_digits_unsigned(char *text, uint64_t value) {
    size_t size = 1;
    for (uint64_t power = 10; size < 20 && value >= power; power *= 10)
        size++;
    char *at = text + size;
    *at = '\0';
    for (; value >= 10; value /= 100) {
        unsigned pair = (unsigned)(value % 100);
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    if (at > text)
        *text = (char)('0' + value);
    return size;
}

size_t hp_digits_integer(char *text, int64_t value) {
    size_t sign = value < 0;
    text[0] = '-';
    return sign + hp_digits_unsigned(text + sign, magnitude(value));
}

/* value / unit, where the unit is a power of ten. */
static inline size_t write_fixed(char *text, int64_t value, unsigned unit) {
    size_t size = value < 0;
    text[0] = '-';
    size += hp_digits_unsigned(text + size, magnitude(value) / unit);
    unsigned rest = (unsigned)(magnitude(value) % unit);
    if (rest > 0)
        text[size++] = '.';
    for (; rest > 0; rest = rest * 10 % unit)
        text[size++] = (char)('0' + rest * 10 / unit);
    text[size] = '\0';
    return size;
}

size_t hp_digits_thousandths(char *text, int64_t value) {
    return write_fixed(text, value, 1000);
}

size_t hp_digits_real(char *text, double value) {
    if (fabs(value) < 1e15 && value == (double)(int64_t)value)
        return hp_digits_integer(text, (int64_t)value);
    /* Most reals were read from a table, where they had a few decimals. */
    double millionths = rint(value * 1e6);
    if (fabs(millionths) < 1e15 && millionths / 1e6 == value)
        return write_fixed(text, (int64_t)millionths, 1000000);
    for (int digits = DBL_DIG;; digits++) {
        int size = snprintf(text, HP_DIGITS_SIZE, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == value)
            return (size_t)size;
    }
}
