/* JSON in a C string is easier to read with backticks for its quotes. */
#ifndef TEST_QUOTED_H
#define TEST_QUOTED_H

/* Writes the text with a double quote in place of each backtick, and returns `path`. */
const char *test_write_quoted(const char *path, const char *text);

#endif
