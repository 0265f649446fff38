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

size_t hp_digits_thousandths(char *text, int64_t value) {
    size_t size = value < 0;
    text[0] = '-';
    size += hp_digits_unsigned(text + size, magnitude(value) / 1000);
    unsigned rest = (unsigned)(magnitude(value) % 1000);
    if (rest > 0)
        text[size++] = '.';
    for (; rest > 0; rest = rest % 100 * 10)
        text[size++] = (char)('0' + rest / 100);
    text[size] = '\0';
    return size;
}

size_t hp_digits_real(char *text, double value) {
    if (fabs(value) < 1e15 && value == (double)(int64_t)value)
        return hp_digits_integer(text, (int64_t)value);
    for (int digits = DBL_DIG;; digits++) {
        int size = snprintf(text, HP_DIGITS_SIZE, "%.*g", digits, value);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == value)
            return (size_t)size;
    }
}
