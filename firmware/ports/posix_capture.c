/* Writes a capture as docs/capture.md describes it. Each chunk is a zstd frame of one raw block,
 * which takes no library to make. */
#include "posix_host.h"

#include <errno.h>
#include <fcntl.h>
#include <pb_encode.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../frame.h"

enum {
    CHUNK_CRC_AT = 4,
    CHUNK_STORED_AT = 8,
    CHUNK_PLAIN_AT = 12,
    ZSTD_FRAME_AT = 16,
    ZSTD_BLOCK_AT = 22,
    LAST_RAW_BLOCK = 1,

    RECORD_HEAD_BYTES = 4,
    RECORD_SOURCE = 128,
    RECORD_CLOSE = 131,
    SOURCE_LINK_TAG = 1,
    CLOSE_HOST_NS_TAG = 1,
    LINK_BYTES = 100,
};

static const uint8_t file_head[] = {0x89, 'H', 'P', 'C', '\r', '\n', 0x1A, '\n', 1, 0, 0, 0};
static const uint8_t chunk_magic[] = {0xF5, 'H', 'P', 'K'};

/* The magic, no optional fields, and a window of 128 KiB. */
static const uint8_t zstd_frame_head[] = {0x28, 0xB5, 0x2F, 0xFD, 0, 7 << 3};

static void put_little_endian(uint8_t *out, size_t value, unsigned size) {
    for (unsigned i = 0; i < size; i++)
        out[i] = (uint8_t)(value >> 8 * i);
}

static bool write_all(int fd, const uint8_t *bytes, size_t size) {
    while (size > 0) {
        ssize_t written = write(fd, bytes, size);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            size -= (size_t)written;
        }
    }
    return true;
}

bool hp_capture_file_flush(hp_capture_file *file) {
    uint8_t *chunk = file->chunk;
    size_t whole = HP_CHUNK_PREFIX + file->size;
    if (file->size == 0)
        return true;
    memcpy(chunk, chunk_magic, sizeof chunk_magic);
    put_little_endian(chunk + CHUNK_STORED_AT, whole - ZSTD_FRAME_AT, 4);
    put_little_endian(chunk + CHUNK_PLAIN_AT, file->size, 4);
    memcpy(chunk + ZSTD_FRAME_AT, zstd_frame_head, sizeof zstd_frame_head);
    put_little_endian(chunk + ZSTD_BLOCK_AT, file->size << 3 | LAST_RAW_BLOCK, 3);
    put_little_endian(chunk + CHUNK_CRC_AT,
                      hp_port_crc(chunk + CHUNK_STORED_AT, whole - CHUNK_STORED_AT), 4);
    file->size = 0;
    return write_all(file->fd, chunk, whole);
}

static bool add_record(hp_capture_file *file, uint8_t kind, const uint8_t *message, size_t size) {
    if (file->size + RECORD_HEAD_BYTES + size > HP_CHUNK_ROOM && !hp_capture_file_flush(file))
        return false;
    uint8_t *record = file->chunk + HP_CHUNK_PREFIX + file->size;
    record[0] = kind;
    record[1] = 0; /* the only source */
    put_little_endian(record + 2, size, 2);
    memcpy(record + RECORD_HEAD_BYTES, message, size);
    file->size += RECORD_HEAD_BYTES + size;
    return true;
}

bool hp_capture_file_add(hp_capture_file *file, const uint8_t *frame, size_t size) {
    return add_record(file, frame[1], frame + HP_FRAME_HEAD, size - HP_FRAME_HEAD - HP_FRAME_TAIL);
}

static bool add_source(hp_capture_file *file) {
    const char *link = program_invocation_name;
    uint8_t message[LINK_BYTES + 2];
    pb_ostream_t stream = pb_ostream_from_buffer(message, sizeof message);
    return pb_encode_tag(&stream, PB_WT_STRING, SOURCE_LINK_TAG) &&
           pb_encode_string(&stream, (const pb_byte_t *)link, strnlen(link, LINK_BYTES)) &&
           add_record(file, RECORD_SOURCE, message, stream.bytes_written);
}

/* Empties the file, unless another process is writing it. */
static bool claim(int fd) {
    struct stat status;
    if (fstat(fd, &status) == 0 && !S_ISREG(status.st_mode))
        return true;
    /* Some network file systems have no locks, which is no reason not to record. */
    return (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) && ftruncate(fd, 0) == 0;
}

bool hp_capture_file_create(hp_capture_file *file, const char *path) {
    file->size = 0;
    file->fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    return file->fd >= 0 && claim(file->fd) && write_all(file->fd, file_head, sizeof file_head) &&
           add_source(file);
}

bool hp_capture_file_finish(hp_capture_file *file, int64_t elapsed_ns) {
    uint8_t message[16];
    pb_ostream_t stream = pb_ostream_from_buffer(message, sizeof message);
    return pb_encode_tag(&stream, PB_WT_VARINT, CLOSE_HOST_NS_TAG) &&
           pb_encode_varint(&stream, (uint64_t)elapsed_ns) &&
           add_record(file, RECORD_CLOSE, message, stream.bytes_written) &&
           hp_capture_file_flush(file);
}
