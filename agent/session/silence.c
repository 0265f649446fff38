#include "agent/session/silence.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void hp_silence_add(hp_silence *silence, const uint8_t *bytes, size_t size) {
    size_t used = strlen(silence->first_line);
    for (size_t i = 0; i < size; i++) {
        bool printable = bytes[i] >= ' ' && bytes[i] <= '~';
        silence->text_bytes += printable || (bytes[i] && strchr("\r\n\t\033", bytes[i]));
        silence->has_line |= (!printable && used > 0) || used + 1 == sizeof silence->first_line;
        if (printable && !silence->has_line)
            silence->first_line[used++] = (char)bytes[i];
    }
    silence->bytes += size;
}

void hp_silence_explain(const hp_silence *silence, const hp_link *link, int64_t waited_ns,
                        hp_error *error) {
    const char *advice = link->advice;
    char what[160];
    if (silence->bytes == 0 && waited_ns < 0) {
        (void)snprintf(what, sizeof what, "it ended before any bytes came");
    } else if (silence->bytes == 0) {
        (void)snprintf(what, sizeof what, "the device was silent for %.1f s",
                       (double)waited_ns * 1e-9);
    } else if (silence->text_bytes * 10 >= silence->bytes * 9) {
        (void)snprintf(what, sizeof what,
                       "%" PRIu64 " bytes came but no hilprof frame, only text (\"%s\")",
                       silence->bytes, silence->first_line);
        advice = link->is_replay ? advice : "check that the firmware pumps hilprof on this link";
    } else {
        (void)snprintf(what, sizeof what, "%" PRIu64 " bytes came but no hilprof frame",
                       silence->bytes);
        advice = link->garbled_advice ? link->garbled_advice : advice;
    }
    hp_error_set(error, link->is_replay ? HP_ERROR_INPUT : HP_ERROR_LINK, "%s%s%s", what,
                 advice ? "; " : "", advice ? advice : "");
}
