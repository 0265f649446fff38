#include "host/formats/python_literal.h"
#include "tests/support/check.h"

static const char *key_of(const char *written) {
    hp_shape_key key = {0};
    hp_error error;
    CHECK_OK(hp_shape_key_of_text(&key, hp_cell_of(written), &error), &error);
    const char *text = test_format("%.*s", (int)key.text.size, key.text.text);
    hp_shape_key_free(&key);
    return text;
}

static const char *times_of(const char *written) {
    hp_named_times times = {0};
    hp_error error;
    CHECK_OK(hp_named_times_read(&times, hp_cell_of(written), &error), &error);
    const char *text = "";
    for (size_t i = 0; i < times.list.count; i++) {
        const hp_named_time *pair = &times.list.items[i];
        text = test_format("%s%.*s=%g ", text, (int)pair->name.size, pair->name.text, pair->time);
    }
    hp_named_times_free(&times);
    return text;
}

static void lists_of_tensors_become_shapes(void) {
    CHECK_TEXT(key_of("[[16, 5120], [5120, 768]]"), "16,5120;5120,768");
    CHECK_TEXT(key_of(" \"[(4, 2), (3,),]\"\t"), "4,2;3");
    CHECK_TEXT(key_of("[[4096], []]"), "4096;");
    CHECK_TEXT(key_of("[[-1, 's0', None]]"), "-1,s0,None");
    CHECK_TEXT(key_of("[1, 2]"), "1,2");
    CHECK_TEXT(key_of("[]"), "");
    CHECK_TEXT(key_of("[[]]"), "");
}

static void other_text_only_loses_its_quotes_and_spaces(void) {
    CHECK_TEXT(key_of("\"\"4096, 1024; 8\"\""), "4096,1024;8");
    CHECK_TEXT(key_of("([1, 2], [3])"), "([1,2],[3])");
    static const char *const kept[] = {"",         "N/A",     "[[1,2]", "[[s0,128]]", "[[1]]x",
                                       "[[1,)]",   "[[1],,]", "[,]",    "[[1];[2]]",  "[['a",
                                       "[[1][2]]", "[['a\\",  "["};
    for (size_t i = 0; i < HP_COUNT(kept); i++)
        CHECK_TEXT(key_of(kept[i]), kept[i]);
}

static void pairs_may_be_tuples_or_lists_in_either_quotes(void) {
    CHECK_TEXT(times_of("[('Mul', 342.25), [\"a, b\", 3.1525e2,],]"), "Mul=342.25 a, b=315.25 ");
    CHECK_TEXT(times_of(" [('it\\'s', 1e-05), ('x', '7.5')] "), "it's=1e-05 x=7.5 ");
}

static void one_bad_pair_spoils_the_list(void) {
    static const char *const lists[] = {
        "[('x', 1",        "[('x', 1, 2)]",       "(('x', 1),)",      "[('x', 1), ('y',)]",
        "[('x', nan)]",    "[('x', 1e999)]",      "[('x', '1,500')]", "[(x, 1)]",
        "[('x', 1)] more", "[('x', 1) ('y', 2)]", "[('x', 1]]",       ""};
    for (size_t i = 0; i < HP_COUNT(lists); i++)
        CHECK_TEXT(times_of(lists[i]), "");
}

TEST_MAIN(TEST(lists_of_tensors_become_shapes), TEST(other_text_only_loses_its_quotes_and_spaces),
          TEST(pairs_may_be_tuples_or_lists_in_either_quotes), TEST(one_bad_pair_spoils_the_list))
