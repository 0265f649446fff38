/* Turns one boot's events into a trace's items. Starts and ends pair only within an unbroken run of
 * a lane's events: whatever is open at a gap is cut, and so is an end whose start is not there. */
#ifndef HP_HOST_CAPTURE_ASSEMBLE_H
#define HP_HOST_CAPTURE_ASSEMBLE_H

#include "host/capture/catalog.h"

typedef struct hp_assembler hp_assembler;

hp_assembler *hp_assembler_create(hp_trace *trace, const hp_catalog_source *source, uint32_t boot,
                                  hp_error *error);

bool hp_assembler_take(hp_assembler *assembler, const hp_batch *batch, hp_error *error);

/* Emits what is still open or waiting, and the losses that only the end of the run showed. */
bool hp_assembler_finish(hp_assembler *assembler, hp_error *error);

void hp_assembler_free(hp_assembler *assembler);

#endif
