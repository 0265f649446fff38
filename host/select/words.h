/* The words of a kernel's or a column's name. */
#ifndef HP_HOST_SELECT_WORDS_H
#define HP_HOST_SELECT_WORDS_H

#include "host/base/cell.h"

/* The next word from *text on, which it moves past; empty at the end. A word is a run of digits, a
 * run of letters up to where a capital follows a small one, or one of the signs % and /. */
hp_cell hp_next_word(const char **text);

/* The same for texts that differ only in letter case. */
uint64_t hp_word_hash(hp_cell word);

#endif
