#include "host/formats/python_literal.h"

#include <math.h>

/* Reads from `at` and writes to `out`, which has room for as much as there is to read. */
typedef struct {
    const char *at;
    const char *end;
    char *out;
} cursor;

static char peek(cursor *text) {
    while (text->at < text->end && (*text->at == ' ' || (*text->at >= '\t' && *text->at <= '\r')))
        text->at++;
    return (char)(text->at < text->end ? *text->at : '\0');
}

static bool take(cursor *text, char mark) {
    if (peek(text) != mark)
        return false;
    text->at++;
    return true;
}

static bool is_at_end(cursor *text) {
    return peek(text) == '\0' && text->at == text->end;
}

/* The bracket that will close the list or tuple that opens here, or 0. */
static char take_opening(cursor *text) {
    if (take(text, '['))
        return ']';
    return take(text, '(') ? ')' : '\0';
}

/* After an item comes a comma or the end. */
static bool take_separator(cursor *text, char closing) {
    return take(text, ',') || peek(text) == closing;
}

static bool is_in_word(char byte) {
    return (byte >= '0' && byte <= '9') || ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') ||
           byte == '.' || byte == '-' || byte == '+';
}

static hp_cell take_word(cursor *text) {
    (void)peek(text);
    const char *start = text->at;
    while (text->at < text->end && is_in_word(*text->at))
        text->at++;
    return (hp_cell){start, (size_t)(text->at - start)};
}

static bool is_at_quote(cursor *text) {
    return peek(text) == '\'' || peek(text) == '"';
}

/* Copies what is between the quotes. Of the escapes, it knows those that a name could need. */
static bool take_quoted(cursor *text, hp_cell *copy) {
    if (!is_at_quote(text))
        return false;
    char quote = *text->at++;
    const char *start = text->out;
    while (text->at < text->end && *text->at != quote) {
        if (*text->at == '\\' && (++text->at == text->end || !strchr("\\'\"", *text->at)))
            return false;
        *text->out++ = *text->at++;
    }
    *copy = (hp_cell){start, (size_t)(text->out - start)};
    return take(text, quote);
}

static bool take_dimension(cursor *text) {
    hp_cell word;
    if (is_at_quote(text))
        return take_quoted(text, &word);
    word = take_word(text);
    hp_number number;
    if (!hp_number_parse(word.text, word.size, '.', &number) &&
        (word.size != 4 || memcmp(word.text, "None", 4) != 0))
        return false;
    text->out = mempcpy(text->out, word.text, word.size);
    return true;
}

static bool take_dimensions(cursor *text, char closing) {
    for (size_t count = 0; !take(text, closing); count++) {
        if (count > 0)
            *text->out++ = ',';
        if (!take_dimension(text) || !take_separator(text, closing))
            return false;
    }
    return true;
}

static bool take_tensors(cursor *text) {
    if (!take(text, '['))
        return false;
    if (peek(text) != '[' && peek(text) != '(')
        return take_dimensions(text, ']');
    for (size_t count = 0; !take(text, ']'); count++) {
        if (count > 0)
            *text->out++ = ';';
        char closing = take_opening(text);
        if (!closing || !take_dimensions(text, closing) || !take_separator(text, ']'))
            return false;
    }
    return true;
}

static hp_cell without_quotes(hp_cell cell) {
    while (cell.size > 0 && cell.text[0] == '"')
        cell = (hp_cell){cell.text + 1, cell.size - 1};
    while (cell.size > 0 && cell.text[cell.size - 1] == '"')
        cell.size--;
    return cell;
}

bool hp_shape_key_of_text(hp_shape_key *key, hp_cell written, hp_error *error) {
    written = without_quotes(hp_cell_trim(written));
    if (!hp_vec_reserve(&key->room, 2 * written.size + 1))
        return hp_fail_memory(error);
    char *bare = key->room.items;
    size_t size = 0;
    for (size_t i = 0; i < written.size; i++) {
        bare[size] = written.text[i];
        size += written.text[i] != ' ';
    }
    key->text = (hp_cell){bare, size};
    cursor text = {bare, bare + size, bare + size};
    if (peek(&text) == '[' && !memchr(bare, ';', size) && take_tensors(&text) && is_at_end(&text))
        key->text = (hp_cell){text.end, (size_t)(text.out - text.end)};
    return true;
}

static bool append(hp_shape_key *key, const char *text, size_t size) {
    if (!hp_vec_reserve(&key->room, key->room.count + size + 1))
        return false;
    memcpy(key->room.items + key->room.count, text, size);
    key->room.count += size;
    key->text = (hp_cell){key->room.items, key->room.count};
    return true;
}

/* An argument that is a list of tensors is flattened among the others. */
static bool append_array(hp_shape_key *key, const hp_json *array) {
    bool ok = true;
    for (const hp_json *item = array->first; ok && item;) {
        if (item->index > 0)
            ok = append(key, item->type == HP_JSON_ARRAY ? ";" : ",", 1);
        if (item->type == HP_JSON_ARRAY && item->first) {
            item = item->first;
            continue;
        }
        if (item->type == HP_JSON_NUMBER || item->type == HP_JSON_TEXT)
            ok = ok && append(key, item->text, item->size);
        while (!item->next && item->parent != array)
            item = item->parent;
        item = item->next;
    }
    return ok;
}

bool hp_shape_key_of_json(hp_shape_key *key, const hp_json *value, hp_error *error) {
    key->text = hp_cell_of("");
    key->room.count = 0;
    if (!value)
        return true;
    if (value->type == HP_JSON_ARRAY)
        return append_array(key, value) || hp_fail_memory(error);
    if (value->type != HP_JSON_TEXT && value->type != HP_JSON_NUMBER)
        return hp_json_fail_expected(value, "shapes such as [[16, 512], [512]]", error);
    return hp_shape_key_of_text(key, (hp_cell){value->text, value->size}, error);
}

void hp_shape_key_free(hp_shape_key *key) {
    hp_vec_free(&key->room);
}

static bool take_time(cursor *text, double *time) {
    hp_cell word;
    hp_number number;
    if (!is_at_quote(text))
        word = take_word(text);
    else if (!take_quoted(text, &word) || memchr(word.text, ',', word.size))
        return false;
    if (!hp_number_parse(word.text, word.size, '.', &number))
        return false;
    *time = hp_number_real(&number);
    return isfinite(*time);
}

static bool take_pair(cursor *text, hp_named_time *pair) {
    char closing = take_opening(text);
    return closing && take_quoted(text, &pair->name) && take(text, ',') &&
           take_time(text, &pair->time) && take_separator(text, closing) && take(text, closing);
}

bool hp_named_times_read(hp_named_times *times, hp_cell written, hp_error *error) {
    times->list.count = 0;
    if (!hp_vec_reserve(&times->names, written.size + 1))
        return hp_fail_memory(error);
    cursor text = {written.text, written.text + written.size, times->names.items};
    bool valid = take(&text, '[');
    while (valid && !take(&text, ']')) {
        hp_named_time pair;
        valid = take_pair(&text, &pair) && take_separator(&text, ']');
        if (valid && !hp_vec_push(&times->list, pair))
            return hp_fail_memory(error);
    }
    if (!valid || !is_at_end(&text))
        times->list.count = 0;
    return true;
}

void hp_named_times_free(hp_named_times *times) {
    hp_vec_free(&times->list);
    hp_vec_free(&times->names);
}
