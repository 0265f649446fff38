/* A host program that asks served.c for each kernel run, and waits for it inside a zone. Its
 * arguments are a FIFO to the board's UART and one with a copy of what that sends. */
#include <hilprof/host.h>
#include <stdio.h>

#include "tests/firmware/served.h"

static bool call(FILE *to_board, FILE *from_board) {
    HP_ZONE("call");
    if (fputs(SERVED_REQUEST, to_board) < 0 || fflush(to_board) != 0)
        return false;
    for (size_t matched = 0; matched < sizeof SERVED_REPLY - 1;) {
        int byte = getc(from_board);
        if (byte == EOF)
            return false;
        matched = byte == SERVED_REPLY[matched] ? matched + 1 : byte == *SERVED_REPLY;
    }
    return true;
}

int main(int argc, char **argv) {
    FILE *to_board = argc == 3 ? fopen(argv[1], "w") : NULL;
    FILE *from_board = to_board ? fopen(argv[2], "r") : NULL;
    bool ok = from_board != NULL;
    for (int run = 0; ok && run < SERVED_RUNS; run++)
        ok = call(to_board, from_board);
    return !ok;
}
