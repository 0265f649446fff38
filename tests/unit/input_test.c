/* The compressed and re-encoded files come from gzip, xz, zstd and iconv. */
#include "host/base/input.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/base/random.h"
#include "host/base/vec.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

#define SHELL(...) RUN(0, "sh", "-ec", test_format(__VA_ARGS__))

static const char *const packers[] = {"gzip", "xz", "zstd"};

/* Reads to the end in uneven steps. False on an error; other bytes than expected end the case. */
static bool reads_as(hp_input *input, const char *expected, size_t expected_size, hp_error *error) {
    hp_random random = {7};
    for (size_t at = 0;;) {
        const uint8_t *bytes = NULL;
        size_t size = 0;
        size_t wanted = 1 + hp_random_below(&random, 100000);
        if (!hp_input_peek(input, wanted, &bytes, &size, error))
            return false;
        CHECK_INT(hp_input_offset(input), at);
        CHECK(size >= wanted || at + size == expected_size);
        size = size < wanted ? size : wanted;
        CHECK(at + size <= expected_size && memcmp(bytes, expected + at, size) == 0);
        if (size == 0)
            return true;
        hp_input_skip(input, size);
        at += size;
    }
}

static void check_reads_twice_as(const char *path, const char *expected_path) {
    size_t size = 0;
    const char *expected = test_read(expected_path, &size);
    hp_error error;
    hp_input *input = hp_input_open(path, &error);
    CHECK_OK(input, &error);
    CHECK_OK(reads_as(input, expected, size, &error), &error);
    CHECK_OK(hp_input_rewind(input, &error), &error);
    CHECK_OK(reads_as(input, expected, size, &error), &error);
    hp_input_close(input);
}

static const char *error_of(const char *path) {
    hp_error error = {0};
    hp_input *input = hp_input_open(path, &error);
    const uint8_t *bytes = NULL;
    for (size_t size = 1; input && size > 0 && hp_input_peek(input, 1, &bytes, &size, &error);)
        hp_input_skip(input, size);
    hp_input_close(input);
    return test_format("%s", error.message);
}

/* Several buffers' worth, so that characters and members straddle their edges. */
static void write_text(const char *path, const char *word) {
    FILE *file = fopen(path, "w");
    CHECK(file);
    hp_random random = {3};
    for (int i = 0; i < 12000; i++)
        fprintf(file, "kernel %d,%s%s\n", (int)hp_random_below(&random, 100000), word, word);
    CHECK(fclose(file) == 0);
}

static void compression_is_found_by_content(void) {
    write_text("text", "plain");
    for (size_t i = 0; i < HP_COUNT(packers); i++) {
        test_need(packers[i]);
        SHELL("%s -1 < text > packed.csv; gzip < packed.csv > twice", packers[i]);
        check_reads_twice_as("packed.csv", "text");
        check_reads_twice_as("twice", "text");
    }
}

static void concatenated_and_padded_members_are_all_read(void) {
    write_text("text", "plain");
    for (size_t i = 0; i < HP_COUNT(packers); i++) {
        SHELL("p='%s -1'; ($p < text; $p < /dev/null; echo end | $p; head -c 8 /dev/zero) > packed;"
              "(cat text; echo end) > whole",
              packers[i]);
        check_reads_twice_as("packed", "whole");
    }
}

static void a_cut_stream_is_an_error_wherever_it_is_cut(void) {
    for (size_t i = 0; i < HP_COUNT(packers); i++) {
        SHELL("seq 60 | %s -1 > packed", packers[i]);
        size_t size = 0;
        const char *packed = test_read("packed", &size);
        for (size_t kept = 6; kept < size; kept++) {
            test_write_bytes("cut", packed, kept);
            CHECK_TEXT(error_of("cut"),
                       test_format("cut: byte %zu: the %s data stops early; the file is cut short",
                                   kept, packers[i]));
        }
    }
}

static void a_damaged_stream_is_an_error(void) {
    write_text("text", "plain");
    for (size_t i = 0; i < HP_COUNT(packers); i++) {
        SHELL("%s -1 < text > packed; cat packed text > trailing", packers[i]);
        size_t size = 0;
        char *packed = test_read("packed", &size);
        packed[size / 2] ^= 0x10;
        test_write_bytes("flipped", packed, size);
        CHECK_CONTAINS(error_of("flipped"), test_format("the %s data is damaged", packers[i]));
        CHECK_CONTAINS(error_of("trailing"), test_format("the %s data is damaged", packers[i]));
    }
}

static void a_stream_that_wants_a_huge_window_is_refused(void) {
    SHELL("echo text | zstd --long=30 > packed");
    CHECK_CONTAINS(error_of("packed"), "needs more than 256 MiB");
}

static void every_encoding_reads_as_utf8(void) {
    static const char *const wide[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"};
    write_text("text", "\u00E9\u6838\U0001F600");
    test_write("mark", "\uFEFF");
    for (size_t i = 0; i < HP_COUNT(wide); i++) {
        SHELL("cat mark text | iconv -f UTF-8 -t %s > saved; gzip -1 < saved > packed", wide[i]);
        check_reads_twice_as("saved", "text");
        check_reads_twice_as("packed", "text");
    }
}

static void encodings_without_a_mark_read_as_utf8(void) {
    static const char *const unmarked[] = {"UTF-8", "UTF-16LE", "UTF-16BE", "WINDOWS-1252"};
    write_text("accents", "\u20AC\u00E9");
    SHELL("(seq 30000; cat accents; printf '\u00E9') > text");
    for (size_t i = 0; i < HP_COUNT(unmarked); i++) {
        SHELL("iconv -f UTF-8 -t %s text > saved", unmarked[i]);
        check_reads_twice_as("saved", "text");
    }
}

static void broken_utf16_is_an_error(void) {
    test_write_bytes("odd", "\xFF\xFEz\0y", 5);
    CHECK_TEXT(error_of("odd"),
               "odd: byte 4: the UTF-16LE text stops within a character; the file is cut short");
    test_write_bytes("lone", "\xFF\xFEz\0\0\xDCy\0", 8);
    CHECK_TEXT(error_of("lone"), "lone: byte 4: the UTF-16LE text is damaged");
}

static void binary_files_pass_untouched(void) {
    test_write("capture", "\x89HPC\xE9\xFF\r\n");
    check_reads_twice_as("capture", "capture");
    test_write_bytes("dump", "RING\1\0\0\0\xE9\xFF\0\0", 12);
    check_reads_twice_as("dump", "dump");
    test_write("empty", "");
    check_reads_twice_as("empty", "empty");
}

static void a_pipe_can_be_read_twice(void) {
    write_text("text", "plain");
    CHECK(mkfifo("pipe", 0600) == 0);
    test_process writer = test_start(ARGV("sh", "-c", "gzip -1 < text > pipe"));
    check_reads_twice_as("pipe", "text");
    CHECK_INT(test_wait(writer).status, 0);
}

static void a_pipe_can_be_rewound_before_it_has_ended(void) {
    write_text("text", "plain");
    size_t text_size = 0;
    const char *text = test_read("text", &text_size);
    CHECK(mkfifo("pipe", 0600) == 0);
    test_process writer = test_start(ARGV("sh", "-c", "cat text > pipe"));
    hp_error error;
    hp_input *input = hp_input_open("pipe", &error);
    CHECK_OK(input, &error);
    const uint8_t *bytes = NULL;
    for (size_t size = 0; hp_input_offset(input) < text_size / 2; hp_input_skip(input, size))
        CHECK_OK(hp_input_peek(input, 1, &bytes, &size, &error), &error);
    CHECK_OK(hp_input_rewind(input, &error), &error);
    CHECK_OK(reads_as(input, text, text_size, &error), &error);
    hp_input_close(input);
    CHECK_INT(test_wait(writer).status, 0);
}

static void a_dash_is_standard_input_from_where_it_stands(void) {
    test_write("text", "taken\nleft\n");
    test_write("left", "left\n");
    int file = open("text", O_RDONLY);
    CHECK(lseek(file, 6, SEEK_SET) == 6 && dup2(file, STDIN_FILENO) == STDIN_FILENO);
    check_reads_twice_as("-", "left");
}

static void what_cannot_be_read_is_named(void) {
    CHECK_TEXT(error_of("absent.csv"), "absent.csv: No such file or directory");
    CHECK_TEXT(error_of("."), ".: this is a directory; name a file in it");
    test_write("book.xlsx", "PK\3\4\24");
    CHECK_CONTAINS(error_of("book.xlsx"), "save the sheet as CSV");
}

TEST_MAIN(TEST(compression_is_found_by_content), TEST(concatenated_and_padded_members_are_all_read),
          TEST(a_cut_stream_is_an_error_wherever_it_is_cut), TEST(a_damaged_stream_is_an_error),
          TEST(a_stream_that_wants_a_huge_window_is_refused), TEST(every_encoding_reads_as_utf8),
          TEST(encodings_without_a_mark_read_as_utf8), TEST(broken_utf16_is_an_error),
          TEST(binary_files_pass_untouched), TEST(a_pipe_can_be_read_twice),
          TEST(a_pipe_can_be_rewound_before_it_has_ended),
          TEST(a_dash_is_standard_input_from_where_it_stands), TEST(what_cannot_be_read_is_named))
