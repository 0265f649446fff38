/* Files that go both into a folder and into a tar beside them. A tar needs each file's size before
 * its bytes, so they are first written as drafts under TMPDIR. */
#ifndef HP_HOST_TT_BUNDLE_H
#define HP_HOST_TT_BUNDLE_H

#include "host/base/output.h"

typedef struct {
    int fd;
    char path[32];     /* by which it can be read */
    hp_output *output; /* NULL once it is finished */
} hp_tt_draft;

/* Close the draft even after a failure. */
bool hp_tt_draft_open(hp_tt_draft *draft, hp_error *error);

/* Ends the writing, if that was not done yet, and reports what went wrong in it. */
bool hp_tt_draft_finish(hp_tt_draft *draft, hp_error *error);

void hp_tt_draft_close(hp_tt_draft *draft);

typedef struct {
    const char *name;
    hp_tt_draft *draft;
} hp_tt_member;

/* Makes the folder, and replaces no file in it until all are written. The tar is compressed with
 * gzip, and holds no date or owner, so that it is the same on every run. */
bool hp_tt_bundle_save(const char *folder, const char *tar_name, const hp_tt_member *members,
                       size_t count, hp_error *error);

/* Fails if saving a file of that name would overwrite the input. */
bool hp_tt_bundle_spares(const char *folder, const char *name, const char *input_path,
                         hp_error *error);

#endif
