#include "host/accel_sim/names.h"

#include <ctype.h>

#include "host/accel_sim/text.h"

static bool is_mangled(const char *name) {
    return strncmp(name, "_Z", 2) == 0;
}

static bool is_word(char letter) {
    return isalnum((uint8_t)letter) || letter == '_' || letter == '$' || (uint8_t)letter >= 0x80;
}

/* The "copy" of "void at::(anonymous namespace)::copy<float>(float *)". */
static hp_cell function_of(const char *name) {
    static const char anonymous[] = "(anonymous namespace)";
    hp_cell last = {name, 0};
    size_t depth = 0;
    for (const char *at = name; *at; at++) {
        if (strncmp(at, anonymous, sizeof anonymous - 1) == 0)
            at += sizeof anonymous - 2;
        else if (*at == '<')
            depth++;
        else if (*at == '>' && depth > 0)
            depth--;
        else if (depth == 0 && (*at == '(' || *at == '['))
            break;
        else if (depth == 0 && is_word(*at))
            last = at == last.text + last.size ? (hp_cell){last.text, last.size + 1}
                                               : (hp_cell){at, 1};
    }
    return last;
}

/* A mangled name spells each identifier after its length. */
static bool spells(const char *mangled, hp_cell word) {
    hp_path spelling = hp_path_format("%zu%.*s", word.size, (int)word.size, word.text);
    return word.size > 0 && strstr(mangled, spelling.text);
}

bool hp_kernel_names_agree(const char *left, const char *right) {
    if (!*left || !*right || strcmp(left, right) == 0)
        return true;
    if (is_mangled(left))
        return !is_mangled(right) && spells(left, function_of(right));
    if (is_mangled(right))
        return spells(right, function_of(left));
    hp_cell one = function_of(left);
    hp_cell other = function_of(right);
    bool one_is_bare = one.size == strlen(left) || other.size == strlen(right);
    return one_is_bare && one.size == other.size && memcmp(one.text, other.text, one.size) == 0;
}
