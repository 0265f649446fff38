/* Numbers, CSV, JSON and the table printer. */
#include <inttypes.h>
#include <math.h>

#include "host/base/csv_out.h"
#include "host/base/grid.h"
#include "host/base/random.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/json.h"

#define BAD "\xEF\xBF\xBD"

static hp_error error;

static hp_output *start(void) {
    hp_output *output = hp_output_open("out", &error);
    CHECK_OK(output, &error);
    return output;
}

static const char *finish(hp_output *output) {
    CHECK_OK(hp_output_close(output, true, &error), &error);
    return test_read("out", NULL);
}

static void integers_match_printf_at_every_length(void) {
    char text[HP_DIGITS_SIZE];
    for (uint64_t power = 1, digits = 1; digits <= 20; power *= 10, digits++) {
        for (uint64_t value = power - 1; value <= power + 1; value++) {
            size_t size = hp_digits_unsigned(text, value);
            CHECK_TEXT(text, test_format("%" PRIu64, value));
            CHECK_INT(size, strlen(text));
        }
    }
    hp_digits_integer(text, INT64_MIN);
    CHECK_TEXT(text, "-9223372036854775808");
}

static void thousandths_are_exact(void) {
    const int64_t values[] = {0, 1, 50, 1500, 2000, -7, INT64_MAX};
    const char *const texts[] = {
        "0", "0.001", "0.05", "1.5", "2", "-0.007", "9223372036854775.807"};
    for (size_t i = 0; i < HP_COUNT(values); i++) {
        char text[HP_DIGITS_SIZE];
        hp_digits_thousandths(text, values[i]);
        CHECK_TEXT(text, texts[i]);
    }
}

static void reals_read_back_as_themselves(void) {
    char text[HP_DIGITS_SIZE];
    hp_random random = {1};
    for (int i = 0; i < 2000; i++) {
        double value = ldexp(hp_random_unit(&random) - 0.5, i - 1000);
        hp_digits_real(text, value);
        CHECK(strtod(text, NULL) == value);
        const char *decimal = test_format("%d.%05d1", i - 1000, i * 37);
        hp_digits_real(text, strtod(decimal, NULL));
        CHECK_TEXT(text, decimal);
    }
    hp_digits_real(text, 0.1);
    CHECK_TEXT(text, "0.1");
}

static void csv_quotes_what_needs_it(void) {
    hp_csv_out csv = {.output = start()};
    const char *const texts[] = {"plain", "", "a,b", "say \"hi\"", "two\nlines", "caf\xC3\xA9\xFF"};
    hp_csv_out_row(&csv, texts, HP_COUNT(texts));
    hp_csv_out_empty(&csv);
    hp_csv_out_integer(&csv, -5);
    hp_csv_out_unsigned(&csv, UINT64_MAX);
    hp_csv_out_real(&csv, NAN);
    hp_csv_out_real(&csv, -2.5);
    hp_csv_out_end_row(&csv);
    CHECK_TEXT(finish(csv.output),
               "plain,,\"a,b\",\"say \"\"hi\"\"\",\"two\nlines\",caf\xC3\xA9" BAD "\n"
               ",-5,18446744073709551615,,-2.5\n");
}

static void csv_text_never_starts_a_formula(void) {
    hp_csv_out csv = {.output = start()};
    const char *const texts[] = {"=1+1", "+1", "-1", "@a", "\t=1", "\r=1", "a=1", "a;=1"};
    hp_csv_out_row(&csv, texts, HP_COUNT(texts));
    CHECK_TEXT(finish(csv.output), "'=1+1,'+1,'-1,'@a,\"'\t=1\",\"'\r=1\",a=1,\"a;=1\"\n");
}

static void json_puts_each_row_on_a_line(void) {
    hp_json_out json = hp_json_out_begin(start(), 2);
    hp_json_out_unsigned(&json, "id", UINT64_MAX);
    hp_json_out_array(&json, "none");
    hp_json_out_close(&json);
    hp_json_out_array(&json, "rows");
    hp_json_out_object(&json, NULL);
    hp_json_out_bool(&json, "a", true);
    hp_json_out_real(&json, "b", INFINITY);
    hp_json_out_close(&json);
    hp_json_out_integer(&json, NULL, 9007199254740993);
    hp_json_out_end(&json);
    CHECK_TEXT(finish(json.output), "{\n"
                                    "  \"id\": 18446744073709551615,\n"
                                    "  \"none\": [],\n"
                                    "  \"rows\": [\n"
                                    "    {\"a\":true,\"b\":null},\n"
                                    "    9007199254740993\n"
                                    "  ]\n"
                                    "}\n");
}

static void json_text_survives_a_parser_and_bad_bytes_are_replaced(void) {
    const char *valid = "\"\\\n\x1b\x7f\xC2\x9B\xE2\x80\xA8 \xF0\x9F\x98\x80";
    hp_json_out json = hp_json_out_begin(start(), 1);
    hp_json_out_text(&json, "valid", valid);
    hp_json_out_text(&json, "overlong", "\xC0\xAF");
    hp_json_out_text(&json, "surrogate", "\xED\xA0\x80");
    hp_json_out_text(&json, "too high", "\xF4\x90\x80\x80");
    hp_json_out_text(&json, "cut\xFF", "a\xE2\x82");
    hp_json_out_end(&json);
    const char *text = finish(json.output);
    CHECK(!strpbrk(text, "\x1b\x7f\xC2"));
    yajl_val root = test_json(text);
    CHECK_TEXT(test_json_text(root, "valid"), valid);
    CHECK_TEXT(test_json_text(root, "overlong"), BAD BAD);
    CHECK_TEXT(test_json_text(root, "surrogate"), BAD BAD BAD);
    CHECK_TEXT(test_json_text(root, "too high"), BAD BAD BAD BAD);
    CHECK_TEXT(test_json_text(root, "cut" BAD), "a" BAD BAD);
}

static hp_grid grid_of(const char *first_name, const char *second_name) {
    static const hp_grid_column columns[] = {
        {"name", "Name", HP_UNIT_NONE},   {"total_ns", "Total", HP_UNIT_NS},
        {NULL, "Share", HP_UNIT_PERCENT}, {"id", NULL, HP_UNIT_NONE},
        {"head_ns", "Head", HP_UNIT_NS},
    };
    hp_grid grid = {.columns = columns, .column_count = HP_COUNT(columns)};
    hp_grid_text(&grid, first_name);
    hp_grid_integer(&grid, 1500);
    hp_grid_real(&grid, 98.66);
    hp_grid_integer(&grid, 1);
    hp_grid_empty(&grid);
    hp_grid_text(&grid, second_name);
    hp_grid_integer(&grid, 20);
    hp_grid_real(&grid, NAN);
    hp_grid_integer(&grid, 2);
    hp_grid_integer(&grid, INT64_MIN);
    return grid;
}

static const char *printed(const char *first_name, const char *second_name) {
    hp_grid grid = grid_of(first_name, second_name);
    hp_output *output = start();
    hp_grid_print(&grid, output);
    hp_grid_free(&grid);
    return finish(output);
}

static void one_grid_comes_out_as_text_csv_and_json(void) {
    CHECK_TEXT(printed("conv2d", "relu"), "Name      Total  Share\n"
                                          "conv2d  1.50 us  98.7%\n"
                                          "relu      20 ns\n");
    hp_grid grid = grid_of("conv2d", "relu");
    hp_output *output = start();
    hp_grid_write_csv(&grid, output);
    CHECK_TEXT(finish(output), "name,total_ns,id,head_ns\nconv2d,1500,1,\nrelu,20,2,\n");
    hp_json_out json = hp_json_out_begin(start(), 0);
    hp_grid_write_json(&grid, &json, "rows");
    hp_json_out_end(&json);
    hp_grid_free(&grid);
    CHECK_TEXT(finish(json.output),
               "{\"rows\":[{\"name\":\"conv2d\",\"total_ns\":1500,\"id\":1,\"head_ns\":null},"
               "{\"name\":\"relu\",\"total_ns\":20,\"id\":2,\"head_ns\":null}]}\n");
}

static void columns_line_up_with_wide_and_combining_characters(void) {
    CHECK_TEXT(printed("\u5377\u79EF\u6838", "e\u0301"), "Name      Total  Share\n"
                                                         "\u5377\u79EF\u6838  1.50 us  98.7%\n"
                                                         "e\u0301         20 ns\n");
}

static void control_characters_are_spelled_out(void) {
    CHECK_TEXT(printed("\x1b[2J\n", "\xC2\x9B\xE2\x80\xA8\x9B"), "Name           Total  Share\n"
                                                                 "\\x1b[2J\\x0a  1.50 us  98.7%\n"
                                                                 "\\x9b\\u2028" BAD "    20 ns\n");
}

static void times_have_three_digits_and_never_round_up_to_a_fourth(void) {
    const double values[] = {0, 999, 1000, 9996, 99960, 999600, -1234567, 4e12};
    const char *const texts[] = {"0 ns",   "999 ns",  "1.00 us",  "10.0 us",
                                 "100 us", "1.00 ms", "-1.23 ms", "4000 s"};
    for (size_t i = 0; i < HP_COUNT(values); i++)
        CHECK_TEXT(hp_readable(values[i], HP_UNIT_NS).text, texts[i]);
    CHECK_TEXT(hp_readable(25000025, HP_UNIT_HZ).text, "25.000025 MHz");
}

TEST_MAIN(TEST(integers_match_printf_at_every_length), TEST(thousandths_are_exact),
          TEST(reals_read_back_as_themselves), TEST(csv_quotes_what_needs_it),
          TEST(csv_text_never_starts_a_formula), TEST(json_puts_each_row_on_a_line),
          TEST(json_text_survives_a_parser_and_bad_bytes_are_replaced),
          TEST(one_grid_comes_out_as_text_csv_and_json),
          TEST(columns_line_up_with_wide_and_combining_characters),
          TEST(control_characters_are_spelled_out),
          TEST(times_have_three_digits_and_never_round_up_to_a_fourth))
