/* Cells are short, so a loop over bytes would mispredict a branch in each. Instead, the bytes that
 * matter (marks) are found 64 at a time as a set of bits, and the splitter steps from bit to bit.
 */
#include "host/base/csv_record.h"

#include <endian.h>
#include <string.h>

#define HOT static inline __attribute__((always_inline))

enum {
    BLOCK_BYTES = 64
};

typedef uint8_t byte_vector __attribute__((vector_size(16)));

typedef struct {
    const char *text;
    size_t size;
    size_t block;   /* where the block starts */
    uint64_t marks; /* those of the block that were not yet taken */
    char delimiter;
} scanner;

/* One bit for each of eight bytes that are all 0x00 or 0xFF. */
HOT uint64_t bits_of(uint64_t bytes) {
    return (le64toh(bytes) & 0x8040201008040201U) * 0x0101010101010101U >> 56;
}

/* A mark is the delimiter, a quote, or a byte up to CR, which takes in LF and NUL. */
static uint64_t find_marks(const char *text, size_t size, char delimiter) {
    char padded[BLOCK_BYTES];
    if (size < BLOCK_BYTES) {
        memset(padded, 'x', sizeof padded);
        text = memcpy(padded, text, size);
    }
    uint64_t marks = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < BLOCK_BYTES; at += sizeof(byte_vector)) {
        byte_vector bytes;
        memcpy(&bytes, text + at, sizeof bytes);
        bytes = (byte_vector)((bytes == (uint8_t)delimiter) | (bytes == '"') | (bytes <= '\r'));
        uint64_t halves[2];
        memcpy(halves, &bytes, sizeof halves);
        marks |= (bits_of(halves[0]) | bits_of(halves[1]) << 8) << at;
    }
    return marks;
}

/* The position of the next mark, or the size of the text. */
HOT size_t next_mark(scanner *scan) {
    while (scan->marks == 0) {
        if (scan->block + BLOCK_BYTES >= scan->size)
            return scan->size;
        scan->block += BLOCK_BYTES;
        scan->marks =
            find_marks(scan->text + scan->block, scan->size - scan->block, scan->delimiter);
    }
    size_t at = scan->block + (size_t)__builtin_ctzll(scan->marks);
    scan->marks &= scan->marks - 1;
    return at;
}

HOT bool is_line_ending(char byte) {
    return byte == '\n' || byte == '\r';
}

HOT hp_cell trimmed(const char *text, size_t size) {
    /* As signed bytes, both ASCII spaces and all parts of wider characters are at most ' '. */
    if (size > 0 && ((int8_t)text[0] <= ' ' || (int8_t)text[size - 1] <= ' '))
        return hp_cell_trim((hp_cell){text, size});
    return (hp_cell){text, size};
}

/* Room for all copies was reserved beforehand, so that earlier cells stay where they are. */
static hp_cell copy_undoubled(hp_csv_record *record, const char *text, size_t size) {
    char *copy = record->copies.items + record->copies.count;
    size_t used = 0;
    for (size_t at = 0; at < size; at++) {
        copy[used++] = text[at];
        at += text[at] == '"';
    }
    record->copies.count += used;
    return trimmed(copy, used);
}

/* From the opening quote at *at to the closing one. */
HOT hp_split take_quoted(scanner *scan, hp_csv_record *record, size_t *at, hp_cell *cell) {
    const char *text = scan->text;
    size_t start = *at + 1;
    size_t line_count = 0;
    bool doubled = false;
    while ((*at = next_mark(scan)) < scan->size) {
        char byte = text[*at];
        if (byte == '"' && *at + 1 < scan->size && text[*at + 1] == '"') {
            doubled = true;
            (void)next_mark(scan);
        } else if (byte == '"') {
            *cell = doubled ? copy_undoubled(record, text + start, *at - start)
                            : trimmed(text + start, *at - start);
            record->line_count += line_count;
            return HP_SPLIT_DONE;
        } else if (byte == '\0') {
            return HP_SPLIT_NUL;
        } else {
            line_count += byte == '\r' || (byte == '\n' && text[*at - 1] != '\r');
        }
    }
    return HP_SPLIT_OPEN_QUOTE;
}

/* Reads a cell whose first mark, at *at, is not the delimiter. Leaves *at where the cell ends. */
HOT hp_split take_cell(scanner *scan, hp_csv_record *record, size_t start, size_t *at,
                       hp_cell *cell) {
    const char *text = scan->text;
    size_t lines_before = record->line_count;
    bool may_open = true;
    bool quoted = false;
    for (; *at < scan->size; *at = next_mark(scan)) {
        char byte = text[*at];
        if (byte == scan->delimiter || is_line_ending(byte))
            break;
        if (byte == '\0')
            return HP_SPLIT_NUL;
        if (byte != '"' || !may_open)
            continue;
        may_open = false;
        quoted = trimmed(text + start, *at - start).size == 0;
        if (quoted) {
            hp_split result = take_quoted(scan, record, at, cell);
            if (result != HP_SPLIT_DONE)
                return result;
            start = *at + 1;
        }
    }
    hp_cell bare = trimmed(text + start, *at - start);
    if (quoted && bare.size > 0) {
        record->line_count = lines_before;
        return HP_SPLIT_TEXT_AFTER_QUOTE;
    }
    if (!quoted)
        *cell = bare;
    return HP_SPLIT_DONE;
}

static hp_split end_record(hp_csv_record *record, const char *text, size_t size, size_t at,
                           bool is_last) {
    record->terminated = at < size;
    if (record->terminated && text[at] == '\r' && at + 1 == size && !is_last)
        return HP_SPLIT_NEEDS_MORE;
    if (record->terminated)
        at += text[at] == '\r' && at + 1 < size && text[at + 1] == '\n' ? 2 : 1;
    record->size = at;
    record->line_count += record->terminated;
    return HP_SPLIT_DONE;
}

hp_split hp_csv_split(hp_csv_record *record, const char *text, size_t size, bool is_last,
                      char delimiter) {
    record->cells.count = record->copies.count = record->line_count = 0;
    if (!hp_vec_reserve(&record->copies, size + 1))
        return HP_SPLIT_NO_MEMORY;
    scanner scan = {text, size, 0, find_marks(text, size, delimiter), delimiter};
    size_t count = 0;
    for (size_t start = 0;;) {
        if (!hp_vec_reserve(&record->cells, count + 1))
            return HP_SPLIT_NO_MEMORY;
        hp_cell *cell = &record->cells.items[count++];
        size_t at = next_mark(&scan);
        if (at < size && text[at] == delimiter) {
            *cell = trimmed(text + start, at - start);
            start = at + 1;
            continue;
        }
        hp_split result = take_cell(&scan, record, start, &at, cell);
        if (at == size && !is_last)
            return HP_SPLIT_NEEDS_MORE;
        if (result != HP_SPLIT_DONE)
            return result;
        if (at == size || text[at] != delimiter) {
            record->cells.count = count;
            return end_record(record, text, size, at, is_last);
        }
        start = at + 1;
    }
}

void hp_csv_record_free(hp_csv_record *record) {
    hp_vec_free(&record->cells);
    hp_vec_free(&record->copies);
}
