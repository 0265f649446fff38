/* The reading half of folder.h, and private to it. */
#ifndef HP_HOST_SELECT_FOLDER_READ_H
#define HP_HOST_SELECT_FOLDER_READ_H

#include "host/select/launches.h"
#include "host/select/selection.h"

bool hp_selection_read(const char *kernels_path, const char *clusters_path, hp_selection *selection,
                       hp_launches *launches, hp_error *error);

#endif
