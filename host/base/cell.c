#include "host/base/cell.h"

#include <string.h>

#include "host/base/vec.h"

static const char *const wide_spaces[] = {"\u00A0", "\u200B", "\u202F", "\u3000", "\uFEFF"};

/* The size of the space that the cell starts or ends with, or 0. */
static size_t space_at_edge(hp_cell cell, bool at_end) {
    if (cell.size == 0)
        return 0;
    uint8_t edge = (uint8_t)cell.text[at_end ? cell.size - 1 : 0];
    if (edge < 0x80)
        return edge <= ' ';
    for (size_t i = 0; i < HP_COUNT(wide_spaces); i++) {
        size_t size = strlen(wide_spaces[i]);
        if (size <= cell.size &&
            memcmp(cell.text + (at_end ? cell.size - size : 0), wide_spaces[i], size) == 0)
            return size;
    }
    return 0;
}

static hp_cell trim_start(hp_cell cell) {
    for (size_t size = 0; (size = space_at_edge(cell, false)) > 0; cell.size -= size)
        cell.text += size;
    return cell;
}

hp_cell hp_cell_trim(hp_cell cell) {
    cell = trim_start(cell);
    for (size_t size = 0; (size = space_at_edge(cell, true)) > 0;)
        cell.size -= size;
    return cell;
}

static int lower(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Takes a byte, or one of the full-width forms of ASCII that Chinese input methods type. */
static char take_narrow(hp_cell *cell) {
    const uint8_t *bytes = (const uint8_t *)cell->text;
    bool wide = cell->size >= 3 && bytes[0] == 0xEF && (bytes[1] == 0xBC || bytes[1] == 0xBD);
    *cell = wide ? (hp_cell){cell->text + 3, cell->size - 3}
                 : (hp_cell){cell->text + 1, cell->size - 1};
    return (char)(wide ? ' ' + (bytes[1] & 1) * 0x40 + (bytes[2] & 0x3F) : bytes[0]);
}

/* Takes the next character that counts in a name; 0 at the end. */
static int take_letter(hp_cell *cell) {
    while ((*cell = trim_start(*cell)).size > 0) {
        char letter = take_narrow(cell);
        if (letter != '_' && letter != '-')
            return lower(letter);
    }
    return 0;
}

bool hp_cell_is(hp_cell cell, const char *name) {
    hp_cell wanted = hp_cell_of(name);
    for (;;) {
        int letter = take_letter(&cell);
        if (letter != take_letter(&wanted))
            return false;
        if (letter == 0)
            return true;
    }
}

static bool spells(hp_cell cell, const char *lower_case) {
    size_t at = 0;
    while (at < cell.size && lower_case[at] && lower(cell.text[at]) == lower_case[at])
        at++;
    return at == cell.size && !lower_case[at];
}

bool hp_cell_is_missing_text(hp_cell cell) {
    return cell.size == 0 || (cell.size == 3 && spells(cell, "n/a"));
}

bool hp_cell_is_missing(hp_cell cell) {
    if (cell.size > 0 && cell.text[0] >= '0' && cell.text[0] <= '9')
        return false;
    static const char *const words[] = {"",     "n/a",  "na", "#n/a", "<na>",   "nan",   "-nan",
                                        "null", "none", "-",  "--",   "\u2013", "\u2014"};
    for (size_t i = 0; i < HP_COUNT(words); i++)
        if (spells(cell, words[i]))
            return true;
    return false;
}

bool hp_cell_is_infinite(hp_cell cell) {
    if (cell.size > 0 && (cell.text[0] == '+' || cell.text[0] == '-'))
        cell = (hp_cell){cell.text + 1, cell.size - 1};
    return spells(cell, "inf") || spells(cell, "infinity");
}

hp_cell_excerpt hp_cell_show(hp_cell cell) {
    static const char ellipsis[] = "...";
    hp_cell_excerpt shown = {""};
    size_t size = cell.size;
    if (size >= sizeof shown.text) {
        size = sizeof shown.text - sizeof ellipsis;
        while (size > 0 && ((uint8_t)cell.text[size] & 0xC0) == 0x80)
            size--;
        memcpy(shown.text + size, ellipsis, sizeof ellipsis);
    }
    for (size_t i = 0; i < size; i++) {
        shown.text[i] = cell.text[i];
        if ((uint8_t)cell.text[i] < ' ' || cell.text[i] == 0x7F)
            shown.text[i] = '?';
    }
    return shown;
}
