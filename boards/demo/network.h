/* A small residual image classifier, with fixed pseudo-random weights. */
#ifndef DEMO_NETWORK_H
#define DEMO_NETWORK_H

#include "boards/demo/kernels.h"

enum {
    NETWORK_MAX_SIDE = 16
};

void network_init(void);

/* Submits the tasks that classify one made-up image, whose side is a multiple of 4. Once they have
 * run, the result holds the class and its score. */
const tensor *network_submit(uint32_t side, uint32_t seed);

#endif
