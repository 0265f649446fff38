#include "host/select/words.h"

#include <ctype.h>

#include "host/base/random.h"

static bool is_letter(char c) {
    return (uint8_t)c >= 0x80 || isalpha((uint8_t)c);
}

static bool continues(char last, char next) {
    if (isdigit((uint8_t)last))
        return isdigit((uint8_t)next);
    return is_letter(last) && is_letter(next) &&
           !(islower((uint8_t)last) && isupper((uint8_t)next));
}

hp_cell hp_next_word(const char **text) {
    const char *start = *text;
    while (*start && !is_letter(*start) && !strchr("0123456789%/", *start))
        start++;
    const char *end = *start ? start + 1 : start;
    while (*end && continues(end[-1], *end))
        end++;
    *text = end;
    return (hp_cell){start, (size_t)(end - start)};
}

uint64_t hp_word_hash(hp_cell word) {
    uint64_t hash = 0;
    for (size_t i = 0; i < word.size; i++)
        hash = hp_random_next(&(hp_random){hash + (uint64_t)tolower((uint8_t)word.text[i])});
    return hash;
}
