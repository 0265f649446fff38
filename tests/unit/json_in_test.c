#include "host/base/json_in.h"

#include <stdio.h>

#include "host/base/vec.h"
#include "tests/support/check.h"
#include "tests/support/files.h"

static hp_json_document *read_text(const char *text, const hp_json_stream *stream) {
    hp_error error;
    test_write("a.json", text);
    hp_json_document *document = hp_json_read_file("a.json", stream, stream != NULL, &error);
    CHECK_OK(document, &error);
    return document;
}

static const char *refusal(const char *text) {
    hp_error error;
    test_write("a.json", text);
    CHECK(!hp_json_read_file("a.json", NULL, 0, &error));
    return test_format("%s", error.message);
}

static bool add_n(void *context, const hp_json *member, hp_error *error) {
    int64_t n = 0;
    if (!hp_json_integer(member, "n", 0, 99, &n, error))
        return false;
    *(int64_t *)context += n * (int64_t)(member->parent->index + 1);
    return true;
}

static void numbers_are_exact_in_64_bits(void) {
    hp_json_document *document = read_text(
        "{\"a\": 18446744073709551615, \"b\": \"9007199254740993\", \"c\": 90071992547409.931,"
        " \"d\": 1.20e2, \"e\": 18446744073709551616, \"f\": -1, \"g\": 1.5, \"h\": \"1,500\"}",
        NULL);
    const hp_json *root = &document->root;
    hp_error error;
    uint64_t id = 0;
    int64_t whole = 0;
    CHECK(hp_json_unsigned(root, "a", &id, &error) && id == UINT64_MAX);
    CHECK(hp_json_unsigned(root, "b", &id, &error) && id == (1ULL << 53) + 1);
    CHECK(hp_json_scaled(root, "c", 3, &whole, &error) && whole == 90071992547409931);
    CHECK(hp_json_unsigned(root, "d", &id, &error) && id == 120);
    for (const hp_json *bad = hp_json_get(root, "e"); bad; bad = bad->next) {
        CHECK(!hp_json_unsigned(bad, NULL, &id, &error));
        CHECK(!hp_json_integer(bad, NULL, 0, INT64_MAX, &whole, &error));
    }
    hp_json_free(document);
}

static void errors_name_file_line_place_and_cause(void) {
    hp_json_document *document = read_text("{\"ops\": [1,\n{\"n\":\n\"x\", \"m\": null}]}", NULL);
    const hp_json *op = document->root.first->first->next;
    hp_error error;
    int64_t n = 0;
    int choice = 0;
    CHECK(!hp_json_integer(op, "n", 1, 9, &n, &error));
    CHECK_TEXT(error.message, "a.json:3: ops[1].n is \"x\", expected a whole number from 1 to 9");
    CHECK(!hp_json_integer(op, "m", 1, 9, &n, &error));
    CHECK_TEXT(error.message, "a.json:2: ops[1] has no \"m\"");
    CHECK(!hp_json_choice(op, "n", (const char *const[]){"a", "b", "c", NULL}, &choice, &error));
    CHECK_CONTAINS(error.message, "expected a, b or c");
    CHECK(!hp_json_known_keys(op, (const char *const[]){"n", NULL}, &error));
    CHECK_TEXT(error.message, "a.json:3: ops[1].m: unknown key; expected n");
    hp_json_free(document);
}

static void broken_files_are_refused_with_their_line(void) {
    CHECK_CONTAINS(refusal("{\n\"a\": 1\n\"b\": 2}"), "a.json:3: not valid JSON");
    CHECK_CONTAINS(refusal("{\"a\": [1,\n2"), "a.json:2: the file ends in the middle");
    CHECK_CONTAINS(refusal("{}\n{}"), "a.json:2: not valid JSON");
    CHECK_CONTAINS(refusal(" "), "there is no JSON");
    char deep[100] = "";
    memset(deep, '[', sizeof deep - 1);
    CHECK_CONTAINS(refusal(deep), "nested more than 64 deep");
}

static void chosen_arrays_stream_and_the_rest_is_kept(void) {
    int64_t sum = 0;
    hp_json_stream stream = {.path = "rows/*", .visit = add_n, .context = &sum};
    hp_json_document *document =
        read_text("{\"rows\": [[{\"n\": 1}, {\"n\": 2}], [{\"n\": 10}]], \"z\": [7]}", &stream);
    CHECK_INT(sum, 1 + 2 + 10 * 2);
    CHECK_INT(document->root.first->first->size, 2);
    CHECK(!document->root.first->first->first);
    CHECK_TEXT(hp_json_get(&document->root, "z")->first->text, "7");
    hp_json_free(document);

    stream = (hp_json_stream){.path = "rows"};
    document = read_text("{\"rows\": {\"a\": [[1], {\"b\": 2}], \"c\": 3}, \"z\": 7}", &stream);
    CHECK_INT(document->root.first->size, 2);
    CHECK_TEXT(hp_json_get(&document->root, "z")->text, "7");
    hp_json_free(document);
}

static void lines_are_counted_across_chunks_and_long_texts(void) {
    FILE *file = fopen("a.json", "w");
    CHECK(file);
    fprintf(file, "[{\"n\": 1, \"t\": \"%*s\"},\n", 1000000, "");
    for (int i = 0; i < 50000; i++)
        fputs("{\"n\": 1},\r\n", file);
    fputs("{\"n\": 100}]", file);
    fclose(file);
    int64_t sum = 0;
    hp_error error;
    hp_json_stream stream = {.path = "", .visit = add_n, .context = &sum};
    CHECK(!hp_json_read_file("a.json", &stream, 1, &error));
    CHECK_CONTAINS(error.message, "a.json:50002: [50001].n is 100");
    CHECK_INT(sum, 50001);
}

static void an_array_may_be_left_open_when_asked(void) {
    static const struct {
        const char *text;
        bool unclosed;
        bool cut;
    } cases[] = {{"[{\"n\": 5}]", false, false},
                 {"[{\"n\": 5},\n", true, false},
                 {"[{\"n\": 5}, {\"n\": 6", true, true}};
    for (size_t i = 0; i < HP_COUNT(cases); i++) {
        int64_t sum = 0;
        hp_json_stream stream = {"", add_n, &sum, true};
        hp_json_document *document = read_text(cases[i].text, &stream);
        CHECK_INT(sum, 5);
        CHECK_INT(document->unclosed, cases[i].unclosed);
        CHECK_INT(document->cut, cases[i].cut);
        hp_json_free(document);
    }
}

static void a_head_has_a_key_only_at_its_depth(void) {
    static const uint8_t head[] = "{\"a\": [{\"b\": \"c\"}], \"d\": [1, 2";
    CHECK(hp_json_head_has(head, sizeof head - 1, 1, "d"));
    CHECK(hp_json_head_has(head, sizeof head - 1, 3, "b"));
    CHECK(!hp_json_head_has(head, sizeof head - 1, 1, "b"));
    CHECK(!hp_json_head_has(head, sizeof head - 1, 3, "c"));
}

TEST_MAIN(TEST(numbers_are_exact_in_64_bits), TEST(errors_name_file_line_place_and_cause),
          TEST(broken_files_are_refused_with_their_line),
          TEST(chosen_arrays_stream_and_the_rest_is_kept),
          TEST(lines_are_counted_across_chunks_and_long_texts),
          TEST(an_array_may_be_left_open_when_asked), TEST(a_head_has_a_key_only_at_its_depth))
