#include "boards/demo/network.h"

#include "boards/demo/queue.h"

enum {
    CHANNELS = 4,
    HIDDEN = 16,
    CLASSES = 10,
    WEIGHT_STRIDE = 12, /* layers share weights, from different offsets, to fit small boards */
    WEIGHT_BYTES = QUEUE_CAPACITY * WEIGHT_STRIDE + HIDDEN * HIDDEN,
    PIXELS = NETWORK_MAX_SIDE * NETWORK_MAX_SIDE,
    ARENA_BYTES = 2 * PIXELS + 2 * PIXELS * CHANNELS + 7 * PIXELS / 4 * CHANNELS + 128,
};

static struct {
    int8_t weights[WEIGHT_BYTES];
    int8_t arena[ARENA_BYTES];
    tensor outputs[QUEUE_CAPACITY]; /* by place in the queue */
    uint32_t used_bytes;
    int layers;
    uint32_t seed;
} network;

void network_init(void) {
    uint32_t state = 1;
    for (size_t i = 0; i < WEIGHT_BYTES; i++)
        network.weights[i] = random_byte(&state);
}

static const tensor *output_of(int layer) {
    return layer == QUEUE_NO_TASK ? NULL : &network.outputs[layer];
}

static int join(kernel_id kernel, int in, int other, uint32_t side, uint32_t channels) {
    tensor *out = &network.outputs[network.layers];
    *out = (tensor){{side, side, channels}, network.arena + network.used_bytes};
    network.used_bytes += tensor_size(out);
    const int8_t *weights = network.weights + (size_t)network.layers++ * WEIGHT_STRIDE;
    const kernel_call call = {output_of(in), output_of(other), out, weights, network.seed};
    return queue_submit(kernel, &call, in, other);
}

static int layer(kernel_id kernel, int in, uint32_t side, uint32_t channels) {
    return join(kernel, in, QUEUE_NO_TASK, side, channels);
}

const tensor *network_submit(uint32_t side, uint32_t seed) {
    network.used_bytes = 0;
    network.layers = 0;
    network.seed = seed;
    uint32_t half = side / 2;

    int x = layer(KERNEL_CAPTURE, QUEUE_NO_TASK, side, 1);
    x = layer(KERNEL_NORMALIZE, x, side, 1);
    x = layer(KERNEL_CONV, x, side, CHANNELS);
    x = layer(KERNEL_RELU, x, side, CHANNELS);
    x = layer(KERNEL_MAX_POOL, x, half, CHANNELS);

    int full = layer(KERNEL_CONV, x, half, CHANNELS);
    int separable = layer(KERNEL_DEPTHWISE, x, half, CHANNELS);
    separable = layer(KERNEL_POINTWISE, separable, half, CHANNELS);
    x = join(KERNEL_ADD, full, separable, half, CHANNELS);
    x = layer(KERNEL_SCALE, x, half, CHANNELS);
    x = layer(KERNEL_RELU, x, half, CHANNELS);

    x = layer(KERNEL_AVERAGE_POOL, x, 2, CHANNELS);
    x = layer(KERNEL_DENSE, x, 1, HIDDEN);
    x = layer(KERNEL_RELU, x, 1, HIDDEN);
    x = layer(KERNEL_DENSE, x, 1, CLASSES);
    x = layer(KERNEL_SOFTMAX, x, 1, CLASSES);
    return output_of(layer(KERNEL_ARGMAX, x, 1, 2));
}
