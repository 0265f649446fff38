#include "host/base/number.h"

#include <stdlib.h>
#include <string.h>

#include "host/base/vec.h"

enum {
    SAFE_DIGITS = 19,      /* so many always fit in 64 bits */
    MAX_EXPONENT = 100000, /* far beyond any double, and far from overflow */
};

typedef struct {
    const char *at;
    const char *end;
    bool full; /* a digit did not fit */
} cursor;

static bool at_digit(const cursor *text) {
    return text->at < text->end && *text->at >= '0' && *text->at <= '9';
}

static bool take(cursor *text, const char *word) {
    size_t size = strlen(word);
    if ((size_t)(text->end - text->at) < size || memcmp(text->at, word, size) != 0)
        return false;
    text->at += size;
    return true;
}

static bool take_minus(cursor *text) {
    return !take(text, "+") && (take(text, "-") || take(text, "\u2212"));
}

/* Appends a run of digits to the number and returns its length. */
static size_t take_digits(cursor *text, hp_number *number, bool in_fraction) {
    const char *start = text->at;
    for (; at_digit(text); text->at++) {
        uint8_t digit = (uint8_t)(*text->at - '0');
        if (!text->full && number->digits <= (UINT64_MAX - digit) / 10) {
            number->digits = number->digits * 10 + digit;
            number->exponent -= in_fraction;
            continue;
        }
        if (!text->full)
            number->next_digit = digit;
        text->full = true;
        number->has_more |= digit != 0;
        number->exponent += !in_fraction;
    }
    return (size_t)(text->at - start);
}

/* Reads what follows the first group of digits, if that is a thousands separator. */
static bool take_groups(cursor *text, char decimal_mark, hp_number *number) {
    const char *const separators[] = {
        decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u2009", "\u202F", "\u2019"};
    for (size_t i = 0; i < HP_COUNT(separators); i++) {
        if (!take(text, separators[i]))
            continue;
        do {
            if (take_digits(text, number, false) != 3)
                return false;
        } while (take(text, separators[i]));
        break;
    }
    return true;
}

static bool take_exponent(cursor *text, hp_number *number) {
    if (!take(text, "e") && !take(text, "E"))
        return true;
    bool negative = take_minus(text);
    if (!at_digit(text))
        return false;
    int32_t exponent = 0;
    for (; at_digit(text); text->at++)
        if (exponent < MAX_EXPONENT)
            exponent = exponent * 10 + (*text->at - '0');
    number->exponent += negative ? -exponent : exponent;
    number->has_exponent = true;
    return true;
}

__attribute__((noinline)) static bool parse_any(cursor text, char decimal_mark, hp_number *number) {
    if (text.end - text.at > MAX_EXPONENT / 10)
        return false;
    *number = (hp_number){.negative = take_minus(&text)};
    bool leading_zero = at_digit(&text) && *text.at == '0';
    size_t count = take_digits(&text, number, false);
    if (count >= 1 && count <= 3 && !leading_zero && !take_groups(&text, decimal_mark, number))
        return false;
    if (text.at < text.end && *text.at == decimal_mark) {
        text.at++;
        count += take_digits(&text, number, true);
    }
    return count > 0 && take_exponent(&text, number) && text.at == text.end;
}

bool hp_number_parse(const char *text, size_t size, char decimal_mark, hp_number *number) {
    /* Nearly every number is a few digits around at most one mark. */
    uint64_t digits = 0;
    size_t mark = size;
    size_t at = 0;
    for (; at < size; at++) {
        unsigned digit = (unsigned)(uint8_t)text[at] - '0';
        if (digit <= 9)
            digits = digits * 10 + digit;
        else if (text[at] == decimal_mark && mark == size)
            mark = at;
        else
            break;
    }
    size_t count = size - (mark < size);
    if (at < size || count == 0 || count > SAFE_DIGITS)
        return parse_any((cursor){text, text + size, false}, decimal_mark, number);
    *number = (hp_number){.digits = digits, .exponent = mark < size ? -(int32_t)(count - mark) : 0};
    return true;
}

static char *prepend_decimal(char *at, uint64_t value) {
    do {
        *--at = (char)('0' + value % 10);
        value /= 10;
    } while (value > 0);
    return at;
}

/* Without a decimal mark, strtod() reads the same in every locale. */
__attribute__((noinline)) static double nearest_double(const hp_number *number) {
    char text[48] = "";
    int32_t exponent = number->exponent - number->has_more;
    char *at = prepend_decimal(text + sizeof text - 1, (uint64_t)abs(exponent));
    *--at = exponent < 0 ? '-' : '+';
    *--at = 'e';
    if (number->has_more)
        *--at = (char)('0' + number->next_digit);
    return strtod(prepend_decimal(at, number->digits), NULL);
}

double hp_number_real(const hp_number *number) {
    static const double exact_powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                          1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                          1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    size_t places = (size_t)abs(number->exponent);
    double size = 0;
    /* One operation on two exact doubles rounds once, and so correctly. */
    if (number->digits >> 53 || places >= HP_COUNT(exact_powers))
        size = nearest_double(number);
    else if (number->exponent <= 0)
        size = (double)(int64_t)number->digits / exact_powers[places];
    else
        size = (double)(int64_t)number->digits * exact_powers[places];
    return number->negative ? -size : size;
}

hp_scaled hp_number_scale(const hp_number *number, int power, int64_t *value) {
    uint64_t size = number->digits;
    uint64_t first_dropped = number->next_digit;
    bool rounded = number->has_more;
    int32_t shift = number->exponent + power;
    for (; shift > 0 && size > 0; shift--)
        if (__builtin_mul_overflow(size, 10, &size))
            return HP_SCALED_TOO_LARGE;
    for (; shift < 0 && (size > 0 || first_dropped > 0); shift++) {
        first_dropped = size % 10;
        rounded |= first_dropped != 0;
        size /= 10;
    }
    uint64_t carry = first_dropped >= 5;
    if (size > INT64_MAX - carry)
        return HP_SCALED_TOO_LARGE;
    *value = number->negative ? -(int64_t)(size + carry) : (int64_t)(size + carry);
    return rounded ? HP_SCALED_ROUNDED : HP_SCALED_EXACT;
}
