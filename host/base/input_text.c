/* The layer of an input that turns text into UTF-8. Wide text is known by its first bytes. Narrow
 * text cannot be: its first accent may come after a gigabyte. So each byte that is no part of a
 * UTF-8 character is taken as Windows-1252 where it stands. */
#include "host/base/input_layer.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

#include "host/base/unicode.h"
#include "host/base/vec.h"

enum {
    HEAD_BYTES = 4096,
    MAX_CHARACTER_BYTES = 4,
    CAPTURE_FIRST_BYTE = 0x89,
};

typedef struct {
    const char *name; /* iconv's */
    const char *mark;
    size_t mark_size;
    bool wide;
} encoding;

typedef struct {
    encoding from;
    iconv_t converter;
    bool has_converter; /* a minimal system has none, and needs none for UTF-8 */
} decoder;

/* Returns the errno that stopped it, or 0. */
static int convert(const decoder *state, const uint8_t *bytes, size_t *size, hp_input_room *room) {
    char *in = (char *)bytes;
    char *out = (char *)room->bytes + room->used;
    size_t in_left = *size;
    size_t out_left = room->size - room->used;
    int stop = iconv(state->converter, &in, &in_left, &out, &out_left) == (size_t)-1 ? errno : 0;
    *size -= in_left;
    room->used = room->size - out_left;
    return stop;
}

static void put(hp_input_room *room, const void *bytes, size_t size) {
    memcpy(room->bytes + room->used, bytes, size);
    room->used += size;
}

static size_t count_ascii(const uint8_t *bytes, size_t size) {
    size_t at = 0;
    for (uint64_t words[4]; at + sizeof words <= size; at += sizeof words) {
        memcpy(words, bytes + at, sizeof words);
        if ((words[0] | words[1] | words[2] | words[3]) & 0x8080808080808080U)
            break;
    }
    while (at < size && bytes[at] < 0x80)
        at++;
    return at;
}

/* Writes one character that is not ASCII, and returns how many bytes it took, or 0 if it cannot. */
static size_t put_character(const decoder *state, const uint8_t *bytes, size_t size,
                            hp_input_room *room) {
    char character[MAX_CHARACTER_BYTES + 1] = "";
    memcpy(character, bytes, size < MAX_CHARACTER_BYTES ? size : MAX_CHARACTER_BYTES);
    const char *end = character;
    (void)hp_unicode_next(&end);
    size_t taken = (size_t)(end - character);
    if (taken > 1)
        put(room, bytes, taken);
    else if (!state->has_converter)
        return 0;
    else if (convert(state, bytes, &(size_t){1}, room) != 0)
        put(room, "\uFFFD", strlen("\uFFFD"));
    return taken;
}

static size_t decode_narrow(const decoder *state, const uint8_t *bytes, size_t size,
                            hp_input_room *room) {
    bool is_last = size < MAX_CHARACTER_BYTES;
    size_t at = 0;
    for (;;) {
        size_t space = room->size - room->used;
        size_t run = count_ascii(bytes + at, size - at < space ? size - at : space);
        put(room, bytes + at, run);
        at += run;
        if (at == size || space - run < MAX_CHARACTER_BYTES ||
            (size - at < MAX_CHARACTER_BYTES && !is_last))
            return at;
        size_t taken = put_character(state, bytes + at, size - at, room);
        if (taken == 0)
            return at;
        at += taken;
    }
}

static bool fail_converting(const char *path, const char *name, hp_error *error) {
    return hp_fail(error, "%s: the C library cannot convert from %s; install its iconv modules",
                   path, name);
}

static bool fill(void *context, hp_input *below, hp_input_room *room, hp_error *error) {
    const decoder *state = context;
    const uint8_t *bytes = NULL;
    size_t size = 0;
    if (hp_input_offset(below) == 0) {
        if (!hp_input_peek(below, state->from.mark_size, &bytes, &size, error))
            return false;
        hp_input_skip(below, size < state->from.mark_size ? size : state->from.mark_size);
    }
    if (!hp_input_peek(below, MAX_CHARACTER_BYTES, &bytes, &size, error))
        return false;
    int stop = 0;
    bool has_bytes = size > 0;
    if (state->from.wide)
        stop = convert(state, bytes, &size, room);
    else
        size = decode_narrow(state, bytes, size, room);
    hp_input_skip(below, size);
    if (has_bytes && size == 0 && !state->has_converter)
        return fail_converting(hp_input_path(below), state->from.name, error);
    if (stop == 0 || room->used > 0)
        return true;
    return hp_fail(error, "%s: byte %ju: the %s text %s", hp_input_path(below),
                   (uintmax_t)hp_input_offset(below), state->from.name,
                   stop == EINVAL ? "stops within a character; the file is cut short"
                                  : "is damaged");
}

static void restart(void *context) {
    const decoder *state = context;
    if (state->has_converter)
        (void)iconv(state->converter, NULL, NULL, NULL, NULL);
}

static void close_decoder(void *context) {
    decoder *state = context;
    if (state->has_converter)
        (void)iconv_close(state->converter);
    free(state);
}

/* Whether the bytes are UTF-16 that is mostly ASCII, given where in a unit the low byte is. */
static bool is_unmarked_utf16(const uint8_t *head, size_t size, size_t low) {
    size_t units = size / 2;
    size_t ascii = 0;
    for (size_t i = 0; i < units; i++) {
        unsigned unit = head[2 * i + low] | (unsigned)head[2 * i + 1 - low] << 8;
        if (unit < ' ' && unit != '\t' && unit != '\n' && unit != '\r')
            return false;
        ascii += unit < 0x80;
    }
    return units >= 4 && 4 * ascii >= 3 * units;
}

/* Its name is NULL if the bytes are not text. */
static encoding find_encoding(const uint8_t *head, size_t size) {
    static const encoding marked[] = {
        {"WINDOWS-1252", "\xEF\xBB\xBF", 3, false}, {"UTF-32LE", "\xFF\xFE\0\0", 4, true},
        {"UTF-32BE", "\0\0\xFE\xFF", 4, true},      {"UTF-16LE", "\xFF\xFE", 2, true},
        {"UTF-16BE", "\xFE\xFF", 2, true},
    };
    if (size == 0 || head[0] == CAPTURE_FIRST_BYTE)
        return (encoding){0};
    for (size_t i = 0; i < HP_COUNT(marked); i++)
        if (size >= marked[i].mark_size && memcmp(head, marked[i].mark, marked[i].mark_size) == 0)
            return marked[i];
    if (!memchr(head, 0, size))
        return (encoding){.name = "WINDOWS-1252"};
    if (is_unmarked_utf16(head, size, 0))
        return (encoding){.name = "UTF-16LE", .wide = true};
    if (is_unmarked_utf16(head, size, 1))
        return (encoding){.name = "UTF-16BE", .wide = true};
    return (encoding){0};
}

bool hp_input_decode_text(hp_input **input, hp_error *error) {
    static const hp_input_layer layer = {fill, restart, close_decoder};
    const uint8_t *head = NULL;
    size_t size = 0;
    if (!hp_input_peek(*input, HEAD_BYTES, &head, &size, error))
        return false;
    encoding from = find_encoding(head, size < HEAD_BYTES ? size : HEAD_BYTES);
    if (!from.name)
        return true;
    decoder *state = malloc(sizeof *state);
    if (!state)
        return hp_fail_memory(error);
    iconv_t converter = iconv_open("UTF-8", from.name);
    *state = (decoder){from, converter, (intptr_t)converter != -1};
    if (state->has_converter || !from.wide)
        return hp_input_push(input, &layer, state, error);
    free(state);
    return fail_converting(hp_input_path(*input), from.name, error);
}
