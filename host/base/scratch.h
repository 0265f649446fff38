/* Temporary files, which have no name and so vanish when they are closed. */
#ifndef HP_HOST_SCRATCH_H
#define HP_HOST_SCRATCH_H

/* TMPDIR, else /tmp. */
const char *hp_scratch_folder(void);

/* A descriptor for reading and writing, or -1 with errno set. */
int hp_scratch_open(void);

#endif
