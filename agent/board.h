/* Board description files (docs/boards.md). */
#ifndef HP_AGENT_BOARD_H
#define HP_AGENT_BOARD_H

#include <limits.h>

#include "host/base/error.h"
#include "host/base/vec.h"

enum {
    HP_BOARD_TEXT_BYTES = 256
};

/* Exactly one of `qemu` and `link` is set, or neither for a program that runs on the host. */
typedef struct {
    char name[HP_BOARD_TEXT_BYTES];
    char summary[HP_BOARD_TEXT_BYTES];
    char qemu[HP_BOARD_TEXT_BYTES]; /* the emulator and its machine, as words */
    char link[HP_BOARD_TEXT_BYTES]; /* how to reach real hardware */
    char firmware[PATH_MAX];        /* what runs unless --elf is given; may be empty */
    unsigned icount_shift;          /* in virtual time an instruction takes 2^shift ns */
} hp_board;

typedef HP_VEC(hp_board) hp_boards;

/* `name` is a board that came with hilprof, or the path of a description file or of its folder. */
bool hp_board_load(const char *name, hp_board *board, hp_error *error);

/* Adds the boards that came with hilprof, by name. */
bool hp_board_list(hp_boards *boards, hp_error *error);

#endif
