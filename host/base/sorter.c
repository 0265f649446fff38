#include "host/base/sorter.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "host/base/scratch.h"
#include "host/base/vec.h"

enum {
    MIN_READ_BYTES = 4096,
    MAX_READ_BYTES = 256 * 1024,
};

typedef struct {
    hp_sort_key key;
    size_t size; /* with this header and with padding */
} header;

/* The key's first part is here too, so that most comparisons need not fetch the record. */
typedef struct {
    int64_t first_part;
    size_t offset;
} place;

/* Reads one run back. Its current record is at `start` in the buffer. */
typedef struct {
    off_t offset;
    off_t end;
    HP_VEC(char) buffer;
    size_t start;
} run_reader;

struct hp_sorter {
    size_t memory_bytes;
    HP_VEC(char) records;  /* those that are in no run yet */
    HP_VEC(place) offsets; /* into records */
    FILE *file;
    off_t file_size;
    HP_VEC(off_t) run_ends;
    char file_buffer[MAX_READ_BYTES];
};

hp_sorter *hp_sorter_create(size_t memory_bytes, hp_error *error) {
    hp_sorter *sorter = calloc(1, sizeof *sorter);
    if (sorter)
        sorter->memory_bytes = memory_bytes;
    else
        (void)hp_fail_memory(error);
    return sorter;
}

void hp_sorter_free(hp_sorter *sorter) {
    if (!sorter)
        return;
    if (sorter->file)
        (void)fclose(sorter->file);
    hp_vec_free(&sorter->records);
    hp_vec_free(&sorter->offsets);
    hp_vec_free(&sorter->run_ends);
    free(sorter);
}

static const header *header_at(const char *bytes, size_t offset) {
    return (const void *)(bytes + offset);
}

static int compare_keys(const hp_sort_key *a, const hp_sort_key *b) {
    for (size_t i = 0; i < HP_COUNT(a->parts); i++)
        if (a->parts[i] != b->parts[i])
            return a->parts[i] < b->parts[i] ? -1 : 1;
    return 0;
}

static int compare_offsets(const void *left, const void *right, void *records) {
    const place *a = left;
    const place *b = right;
    if (a->first_part != b->first_part)
        return (a->first_part > b->first_part) - (a->first_part < b->first_part);
    return compare_keys(&header_at(records, a->offset)->key, &header_at(records, b->offset)->key);
}

static bool scan_memory(hp_sorter *sorter, hp_sorter_visit *visit, void *context, hp_error *error) {
    if (sorter->offsets.count > 1)
        qsort_r(sorter->offsets.items, sorter->offsets.count, sizeof(place), compare_offsets,
                sorter->records.items);
    for (size_t i = 0; i < sorter->offsets.count; i++) {
        const header *record = header_at(sorter->records.items, sorter->offsets.items[i].offset);
        if (!visit(context, &record->key, record + 1, error))
            return false;
    }
    return true;
}

static bool file_failure(hp_error *error) {
    return hp_fail(error, "cannot sort in %s: %s; set TMPDIR to a folder with room",
                   hp_scratch_folder(), strerror(errno));
}

static bool write_record(void *file, const hp_sort_key *key, const void *record, hp_error *error) {
    (void)key;
    const header *whole = (const header *)record - 1;
    return fwrite_unlocked(whole, whole->size, 1, file) == 1 || file_failure(error);
}

static bool open_file(hp_sorter *sorter, hp_error *error) {
    int fd = hp_scratch_open();
    sorter->file = fd < 0 ? NULL : fdopen(fd, "w");
    if (sorter->file) {
        (void)setvbuf(sorter->file, sorter->file_buffer, _IOFBF, sizeof sorter->file_buffer);
        return true;
    }
    (void)file_failure(error);
    if (fd >= 0)
        (void)close(fd);
    return false;
}

static bool write_run(hp_sorter *sorter, hp_error *error) {
    if (sorter->offsets.count == 0)
        return true;
    if ((!sorter->file && !open_file(sorter, error)) ||
        !scan_memory(sorter, write_record, sorter->file, error))
        return false;
    if (fflush(sorter->file) != 0)
        return file_failure(error);
    sorter->file_size += (off_t)sorter->records.count;
    sorter->records.count = sorter->offsets.count = 0;
    return hp_vec_push(&sorter->run_ends, sorter->file_size) || hp_fail_memory(error);
}

void *hp_sorter_add(hp_sorter *sorter, hp_sort_key key, size_t size, hp_error *error) {
    header added = {key, sizeof added + (size + 7) / 8 * 8};
    if (sorter->records.count + added.size > sorter->memory_bytes && !write_run(sorter, error))
        return NULL;
    size_t offset = sorter->records.count;
    if (!hp_vec_resize(&sorter->records, offset + added.size) ||
        !hp_vec_push(&sorter->offsets, (place){key.parts[0], offset})) {
        (void)hp_fail_memory(error);
        return NULL;
    }
    memcpy(sorter->records.items + offset, &added, sizeof added);
    return sorter->records.items + offset + sizeof added;
}

/* Makes sure that the buffer holds `wanted` bytes from the start of the current record. */
static bool fill(const hp_sorter *sorter, run_reader *run, size_t wanted, hp_error *error) {
    if (run->buffer.count - run->start >= wanted)
        return true;
    size_t share = sorter->memory_bytes / sorter->run_ends.count;
    share = share < MAX_READ_BYTES ? share : MAX_READ_BYTES;
    if (!hp_vec_reserve(&run->buffer, MIN_READ_BYTES + (wanted > share ? wanted : share)))
        return hp_fail_memory(error);
    run->buffer.count -= run->start;
    memmove(run->buffer.items, run->buffer.items + run->start, run->buffer.count);
    run->start = 0;
    size_t size = run->buffer.capacity - run->buffer.count;
    if ((off_t)size > run->end - run->offset)
        size = (size_t)(run->end - run->offset);
    errno = EIO;
    if (pread(fileno(sorter->file), run->buffer.items + run->buffer.count, size, run->offset) !=
        (ssize_t)size)
        return file_failure(error);
    run->buffer.count += size;
    run->offset += (off_t)size;
    return true;
}

static const header *current(const run_reader *run) {
    return header_at(run->buffer.items, run->start);
}

static bool load_record(const hp_sorter *sorter, run_reader *run, hp_error *error) {
    return fill(sorter, run, sizeof(header), error) && fill(sorter, run, current(run)->size, error);
}

static bool comes_before(const run_reader *a, const run_reader *b) {
    return compare_keys(&current(a)->key, &current(b)->key) < 0;
}

static void swap(run_reader *a, run_reader *b) {
    run_reader moved = *a;
    *a = *b;
    *b = moved;
}

static void sift_down(run_reader *heap, size_t count, size_t at) {
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && comes_before(&heap[child + 1], &heap[child]))
            child++;
        if (!comes_before(&heap[child], &heap[at]))
            break;
        swap(&heap[at], &heap[child]);
    }
}

static bool merge(const hp_sorter *sorter, run_reader *heap, hp_sorter_visit *visit, void *context,
                  hp_error *error) {
    size_t count = sorter->run_ends.count;
    for (size_t i = count; i-- > 0;) {
        heap[i].offset = i > 0 ? sorter->run_ends.items[i - 1] : 0;
        heap[i].end = sorter->run_ends.items[i];
        if (!load_record(sorter, &heap[i], error))
            return false;
        sift_down(heap, count, i);
    }
    while (count > 0) {
        const header *record = current(heap);
        if (!visit(context, &record->key, record + 1, error))
            return false;
        heap->start += record->size;
        if (heap->start == heap->buffer.count && heap->offset == heap->end)
            swap(heap, &heap[--count]);
        else if (!load_record(sorter, heap, error))
            return false;
        sift_down(heap, count, 0);
    }
    return true;
}

bool hp_sorter_scan(hp_sorter *sorter, hp_sorter_visit *visit, void *context, hp_error *error) {
    if (!sorter->file)
        return scan_memory(sorter, visit, context, error);
    if (!write_run(sorter, error))
        return false;
    hp_vec_free(&sorter->records);
    hp_vec_free(&sorter->offsets);
    run_reader *heap = calloc(sorter->run_ends.count, sizeof *heap);
    if (!heap)
        return hp_fail_memory(error);
    bool ok = merge(sorter, heap, visit, context, error);
    for (size_t i = 0; i < sorter->run_ends.count; i++)
        hp_vec_free(&heap[i].buffer);
    free(heap);
    return ok;
}
