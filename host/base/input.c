#include "host/base/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/base/vec.h"

struct hp_input {
    char *path;
    int fd;
    HP_VEC(uint8_t) buffer;
    size_t start;
    uint64_t offset;
};

hp_input *hp_input_open(const char *path, hp_error *error) {
    hp_input *input = calloc(1, sizeof *input);
    if (input && (input->path = strdup(path)) && (input->fd = open(path, O_RDONLY)) >= 0)
        return input;
    (void)hp_fail(error, "%s: %s", path, strerror(errno));
    if (input)
        free(input->path);
    free(input);
    return NULL;
}

void hp_input_close(hp_input *input) {
    if (!input)
        return;
    close(input->fd);
    hp_vec_free(&input->buffer);
    free(input->path);
    free(input);
}

const char *hp_input_path(const hp_input *input) {
    return input->path;
}

bool hp_input_peek(hp_input *input, size_t wanted, const uint8_t **bytes, size_t *size,
                   hp_error *error) {
    while (input->buffer.count - input->start < wanted) {
        if (!hp_vec_reserve(&input->buffer, wanted + 65536))
            return hp_fail_memory(error);
        input->buffer.count -= input->start;
        memmove(input->buffer.items, input->buffer.items + input->start, input->buffer.count);
        input->start = 0;
        ssize_t got = read(input->fd, input->buffer.items + input->buffer.count,
                           input->buffer.capacity - input->buffer.count);
        if (got < 0)
            return hp_fail(error, "%s: %s", input->path, strerror(errno));
        if (got == 0)
            break;
        input->buffer.count += (size_t)got;
    }
    *bytes = input->buffer.items + input->start;
    *size = input->buffer.count - input->start;
    return true;
}

void hp_input_skip(hp_input *input, size_t size) {
    input->start += size;
    input->offset += size;
}

uint64_t hp_input_offset(const hp_input *input) {
    return input->offset;
}

bool hp_input_rewind(hp_input *input, hp_error *error) {
    input->buffer.count = input->start = 0;
    input->offset = 0;
    return lseek(input->fd, 0, SEEK_SET) == 0 ||
           hp_fail(error, "%s: %s", input->path, strerror(errno));
}
