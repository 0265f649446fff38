#include <string.h>

#include "host/base/random.h"
#include "host/base/strings.h"
#include "host/clock/ticks.h"
#include "tests/support/check.h"

static void a_map_agrees_with_a_plain_array_through_random_puts_and_removes(void) {
    uint32_t expected[500];
    memset(expected, 0xFF, sizeof expected);
    hp_map map = {0};
    hp_random random = {1};
    for (uint32_t step = 0; step < 50000; step++) {
        uint32_t key = (uint32_t)hp_random_below(&random, HP_COUNT(expected));
        CHECK_INT(hp_map_get(&map, hp_map_pair(key, 7)), expected[key]);
        expected[key] = hp_random_below(&random, 2) ? step : HP_NONE;
        if (expected[key] == HP_NONE)
            hp_map_remove(&map, hp_map_pair(key, 7));
        else
            CHECK(hp_map_put(&map, hp_map_pair(key, 7), step));
    }
    hp_map_free(&map);
}

static void equal_texts_share_an_id(void) {
    hp_strings strings = {0};
    hp_text conv = hp_strings_add(&strings, "conv2d", 4);
    CHECK(hp_strings_add(&strings, "conv2d", 6) != conv);
    CHECK_INT(hp_strings_add(&strings, "conv", 4), conv);
    CHECK_TEXT(hp_strings_get(&strings, conv), "conv");
    CHECK_INT(hp_strings_add(&strings, "", 0), 0);
    CHECK_INT(hp_strings_find(&strings, "relu", 4), HP_NONE);
    hp_strings_free(&strings);
}

static void a_vector_keeps_its_items_and_zeroes_new_ones(void) {
    HP_VEC(int) numbers = {0};
    for (int i = 0; i < 100; i++)
        CHECK(hp_vec_push(&numbers, i));
    numbers.count = 50;
    CHECK(hp_vec_resize(&numbers, 60));
    CHECK_INT(numbers.items[49], 49);
    CHECK_INT(numbers.items[59], 0);
    hp_vec_free(&numbers);
}

static void ticks_above_2_to_the_53_convert_exactly(void) {
    CHECK_INT(hp_ticks_to_ns(90000000000000001, 50000000), 1800000000000000020);
    CHECK_INT(hp_ticks_to_ns(-2, 3000000000), -1);
    CHECK_INT(hp_ticks_to_ns(INT64_MAX, 1), INT64_MAX / 2);
}

TEST_MAIN(TEST(a_map_agrees_with_a_plain_array_through_random_puts_and_removes),
          TEST(equal_texts_share_an_id), TEST(a_vector_keeps_its_items_and_zeroes_new_ones),
          TEST(ticks_above_2_to_the_53_convert_exactly))
