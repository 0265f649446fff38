#include "host/base/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "host/base/random.h"
#include "host/base/vec.h"
#include "tests/support/check.h"

static hp_number parse(const char *text, char mark) {
    hp_number number;
    if (!hp_number_parse(text, strlen(text), mark, &number))
        FAIL("\"%s\" is not read as a number", text);
    return number;
}

static double real(const char *text, char mark) {
    hp_number number = parse(text, mark);
    return hp_number_real(&number);
}

static int64_t scaled(const char *text, int power, hp_scaled expected) {
    hp_number number = parse(text, '.');
    int64_t value = 0;
    CHECK_INT(hp_number_scale(&number, power, &value), expected);
    return value;
}

static void the_usual_spellings_are_numbers(void) {
    CHECK(real("42", '.') == 42);
    CHECK(real("+007", '.') == 7);
    CHECK(real("-.5", '.') == -0.5);
    CHECK(real("\u22123.", '.') == -3);
    CHECK(real("1.25E+3", '.') == 1250);
    CHECK(real("1,25e-2", ',') == 0.0125);
    CHECK(isinf(real("1e99999999999", '.')));
    CHECK(real("0e99999999999", '.') == 0);
}

static void thousands_may_be_separated_in_groups_of_three(void) {
    CHECK(real("1,234,567.5", '.') == 1234567.5);
    CHECK(real("1.234.567,5", ',') == 1234567.5);
    CHECK(real("12 345", '.') == 12345);
    CHECK(real("12\u202F345,5", ',') == 12345.5);
    CHECK(real("1'000", '.') == 1000);
}

static void anything_else_is_not_a_number(void) {
    static const char *const texts[] = {
        "",         ".",     "-",   "e5",  "1e",    "1.2.3",     "1,5",   "1,2345",
        "1234,567", ",123",  "1,",  "--1", "0,123", "1,234 567", "0x10",  "1,23,456",
        "1.234,5",  "12 ns", "inf", "nan", "1_0",   "+-1",       "1e1.5", "5%",
    };
    hp_number number;
    for (size_t i = 0; i < HP_COUNT(texts); i++)
        if (hp_number_parse(texts[i], strlen(texts[i]), '.', &number))
            FAIL("\"%s\" is read as a number", texts[i]);
    CHECK(hp_number_parse("12x", 2, '.', &number) && number.digits == 12);
}

static void unix_microseconds_become_exact_nanoseconds(void) {
    CHECK_INT(scaled("1736413971558972.913", 3, HP_SCALED_EXACT), 1736413971558972913);
    CHECK_INT(scaled("1736413971558972.913000000", 3, HP_SCALED_EXACT), 1736413971558972913);
    CHECK_INT(scaled("1.736413971558972913e15", 3, HP_SCALED_EXACT), 1736413971558972913);
    CHECK_INT(scaled("1736413971558972.9135", 3, HP_SCALED_ROUNDED), 1736413971558972914);
    CHECK_INT(scaled("2736413971558972.91351", 3, HP_SCALED_ROUNDED), 2736413971558972914);
    CHECK_INT(scaled("2736413971558972.9130001", 3, HP_SCALED_ROUNDED), 2736413971558972913);
}

static void scaling_rounds_once_and_knows_its_limit(void) {
    CHECK_INT(scaled("0.449", 0, HP_SCALED_ROUNDED), 0);
    CHECK_INT(scaled("0.05", 0, HP_SCALED_ROUNDED), 0);
    CHECK_INT(scaled("-2.5", 0, HP_SCALED_ROUNDED), -3);
    CHECK_INT(scaled("9e-9999", 0, HP_SCALED_ROUNDED), 0);
    CHECK_INT(scaled("9223372036854775807", 0, HP_SCALED_EXACT), INT64_MAX);
    scaled("9223372036854775807.5", 0, HP_SCALED_TOO_LARGE);
    scaled("18446744073709551616", 0, HP_SCALED_TOO_LARGE);
    scaled("1e16", 3, HP_SCALED_TOO_LARGE);
}

static void reals_equal_those_of_strtod(void) {
    hp_random random = {1};
    for (int i = 0; i < 100000; i++) {
        char text[64];
        double value = hp_random_unit(&random) * pow(10, (int)hp_random_below(&random, 60) - 30);
        int digits = 1 + (int)hp_random_below(&random, 19);
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (real(text, '.') != strtod(text, NULL))
            FAIL("%s is read as %.17g", text, real(text, '.'));
    }
    CHECK(real("3.14159265358979323846264338327950288", '.') == M_PI);
}

TEST_MAIN(TEST(the_usual_spellings_are_numbers),
          TEST(thousands_may_be_separated_in_groups_of_three), TEST(anything_else_is_not_a_number),
          TEST(unix_microseconds_become_exact_nanoseconds),
          TEST(scaling_rounds_once_and_knows_its_limit), TEST(reals_equal_those_of_strtod))
