/* board:NAME: starts an emulated or native board, or opens a real one's link. */
#include "agent/board.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/links/program.h"

/* In the firmware, the mark is followed by a byte that makes it stream unasked and by its level. */
static const char PRESET_MARK[] = "\xF5hilprof boot\xF5";

enum {
    MARK_BYTES = sizeof PRESET_MARK - 1,
};

static bool check_firmware(const char *path, bool is_demo, hp_error *error) {
    char magic[SELFMAG] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && is_demo)
        return hp_fail_link(error, "%s: %s; build it (./dev demo BOARD does), or give --elf", path,
                            strerror(errno));
    bool was_read = fd >= 0 && read(fd, magic, sizeof magic) >= 0;
    int cause = errno;
    if (fd >= 0)
        close(fd);
    if (!was_read)
        return hp_fail(error, "%s: %s", path, strerror(cause));
    return memcmp(magic, ELFMAG, SELFMAG) == 0 ||
           hp_fail(error, "%s: not an ELF file; give the linker's output", path);
}

static bool set_presets(int fd, size_t size, unsigned level) {
    uint8_t *image = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (image == MAP_FAILED)
        return false;
    bool found = false;
    const uint8_t *last = image + size - 2;
    for (uint8_t *at = image;
         at < last && (at = memmem(at, (size_t)(last - at), PRESET_MARK, MARK_BYTES));) {
        at += MARK_BYTES;
        at[0] = 1;
        at[1] = (uint8_t)level;
        found = true;
    }
    munmap(image, size);
    return found;
}

/* Returns a copy of the firmware that streams from boot, as a descriptor for the emulator to
 * inherit, or -1. */
static int make_streaming_copy(const char *path, unsigned level, hp_error *error) {
    struct stat status;
    int original = open(path, O_RDONLY | O_CLOEXEC);
    int copy = original < 0 ? -1 : memfd_create("firmware", 0);
    bool ok = copy >= 0 && fstat(original, &status) == 0 &&
              sendfile(copy, original, NULL, (size_t)status.st_size) == status.st_size;
    if (!ok)
        (void)hp_fail(error, "%s: cannot copy it: %s", path, strerror(errno));
    ok = ok && (set_presets(copy, (size_t)status.st_size, level) ||
                hp_fail(error, "%s: this firmware never calls hp_device_init()", path));
    if (original >= 0)
        close(original);
    if (!ok && copy >= 0)
        close(copy);
    return ok ? copy : -1;
}

static hp_link *start_qemu(const hp_board *board, const char *firmware, bool virtual_time,
                           hp_error *error) {
    char icount[64];
    (void)snprintf(icount, sizeof icount, "-icount shift=%u,sleep=off", board->icount_shift);
    char words[2 * HP_BOARD_TEXT_BYTES];
    (void)snprintf(words, sizeof words,
                   "%s %s %s -display none -monitor none -chardev stdio,id=hilprof,signal=off "
                   "-serial chardev:hilprof -kernel",
                   board->qemu, strstr(board->qemu, " -nic ") ? "" : "-nic none",
                   virtual_time ? icount : "");
    char *argv[sizeof words / 2 + 2] = {0};
    size_t count = 0;
    char *rest = words;
    while ((argv[count] = strtok_r(rest, " \t", &rest)))
        count++;
    argv[count] = (char *)firmware;
    hp_link *link =
        hp_program_link(argv, virtual_time ? HP_PROGRAM_ISOLATED : HP_PROGRAM_EMULATOR, error);
    if (link) {
        link->origin = hp_stored_Source_Origin_EMULATOR;
        link->virtual_time = virtual_time;
        link->advice = "check that the firmware is for this board, and pumps on its first UART";
    }
    return link;
}

static hp_link *start_in_virtual_time(const hp_board *board, const char *firmware, unsigned level,
                                      hp_error *error) {
    int copy = make_streaming_copy(firmware, level, error);
    if (copy < 0)
        return NULL;
    char path[32];
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", copy);
    hp_link *link = start_qemu(board, path, true, error);
    close(copy);
    return link;
}

static hp_link *start_native(const char *program, hp_error *error) {
    char path[PATH_MAX + 2];
    (void)snprintf(path, sizeof path, "%s%s", strchr(program, '/') ? "" : "./", program);
    return hp_program_link((char *const[]){path, NULL}, HP_PROGRAM_PLAIN, error);
}

static bool check_request(const hp_board *board, const hp_link_options *options, hp_error *error) {
    if (options->virtual_time && !board->qemu[0])
        return hp_fail(error, "--virtual-time needs an emulated board, such as board:mps2-an385");
    if (board->link[0] && options->elf)
        return hp_fail(error, "--elf cannot start a real board; flash it, then record");
    if (strncmp(board->link, "board:", strlen("board:")) == 0)
        return hp_fail(error, "a board's link cannot be another board");
    if (board->link[0])
        return true;
    if (!options->elf && !board->firmware[0])
        return hp_fail(error, "the description names no firmware; give --elf");
    return check_firmware(options->elf ? options->elf : board->firmware, !options->elf, error);
}

hp_link *hp_board_open(const char *address, const hp_link_options *options, hp_error *error) {
    hp_board board;
    if (!hp_board_load(address, &board, error) || !check_request(&board, options, error))
        return NULL;
    const char *firmware = options->elf ? options->elf : board.firmware;
    if (board.link[0])
        return hp_link_open(board.link, options, error);
    if (!board.qemu[0])
        return start_native(firmware, error);
    if (options->virtual_time)
        return start_in_virtual_time(&board, firmware, options->level, error);
    return start_qemu(&board, firmware, false, error);
}
