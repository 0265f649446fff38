/* Tells the columns whose values add up over a run from those that only describe a launch. */
#ifndef HP_HOST_SELECT_KINDS_H
#define HP_HOST_SELECT_KINDS_H

#include "host/select/column.h"

typedef enum {
    HP_KIND_COUNTER, /* time, instructions, bytes: never negative, and its total means something */
    HP_KIND_RATIO,   /* a share, a rate or a level */
    HP_KIND_SETTING, /* of the launch or the device: geometry, registers, limits */
} hp_column_kind;

/* By the words of the name, and where those say nothing by the `count` values. */
hp_column_kind hp_column_kind_of(const char *name, const hp_column *column, size_t count);

const char *hp_column_kind_name(hp_column_kind kind);

/* Whether a counter of that name counts instructions of some sort. */
bool hp_counts_instructions(const char *name);

#endif
