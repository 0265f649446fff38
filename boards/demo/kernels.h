/* Neural-network kernels on 8-bit integers, so that they need no floating point and give the same
 * answer on every board. */
#ifndef DEMO_KERNELS_H
#define DEMO_KERNELS_H

#include <stdint.h>

/* Height, width, channels; the channel varies fastest. */
typedef struct {
    uint32_t shape[3];
    int8_t *values;
} tensor;

typedef struct {
    const tensor *in;
    const tensor *other; /* the second input, if there is one */
    const tensor *out;
    const int8_t *weights;
    uint32_t seed;
} kernel_call;

typedef enum {
    KERNEL_CAPTURE = 1,
    KERNEL_NORMALIZE,
    KERNEL_CONV,
    KERNEL_DEPTHWISE,
    KERNEL_POINTWISE,
    KERNEL_RELU,
    KERNEL_MAX_POOL,
    KERNEL_ADD,
    KERNEL_SCALE,
    KERNEL_AVERAGE_POOL,
    KERNEL_DENSE,
    KERNEL_SOFTMAX,
    KERNEL_ARGMAX,
} kernel_id;

static inline uint32_t tensor_size(const tensor *of) {
    return of->shape[0] * of->shape[1] * of->shape[2];
}

/* Fills call->out, and returns the number of arithmetic operations. */
uint32_t kernel_run(kernel_id kernel, const kernel_call *call);

/* The next of a sequence of pseudo-random bytes. */
int8_t random_byte(uint32_t *state);

#endif
