/* Reads back what `hilprof export --to csv` writes. */
#ifndef HP_HOST_SPAN_TABLE_H
#define HP_HOST_SPAN_TABLE_H

#include "host/trace/trace.h"

/* Such a file has a plain table's two columns too, so this reader must be asked before that one,
 * or zones would count as kernels. */
extern const hp_reader hp_span_table_reader;

#endif
