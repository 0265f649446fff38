#include "boards/demo/kernels.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    HEIGHT,
    WIDTH,
    CHANNELS
};

int8_t random_byte(uint32_t *state) {
    *state = *state * 1664525U + 1013904223U;
    return (int8_t)((int32_t)(*state >> 24) - 128);
}

static int8_t clamp(int32_t value) {
    return (int8_t)(value > INT8_MAX ? INT8_MAX : value < INT8_MIN ? INT8_MIN : value);
}

static int8_t *pixel(const tensor *of, uint32_t y, uint32_t x) {
    return of->values + (size_t)(y * of->shape[WIDTH] + x) * of->shape[CHANNELS];
}

static int32_t dot(const int8_t *left, const int8_t *right, uint32_t count) {
    int32_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += left[i] * right[i];
    return sum;
}

/* A bright square in a random place, over noise. */
static uint32_t capture(const kernel_call *call) {
    const tensor *out = call->out;
    uint32_t state = call->seed;
    uint32_t side = out->shape[WIDTH] / 2;
    uint32_t top = (uint8_t)random_byte(&state) % side;
    uint32_t left = (uint8_t)random_byte(&state) % side;
    for (uint32_t y = 0; y < out->shape[HEIGHT]; y++)
        for (uint32_t x = 0; x < out->shape[WIDTH]; x++)
            *pixel(out, y, x) =
                clamp(random_byte(&state) / 4 + (y - top < side && x - left < side ? 90 : 0));
    return 3 * tensor_size(out);
}

static uint32_t normalize(const kernel_call *call) {
    uint32_t size = tensor_size(call->out);
    int32_t sum = 0;
    for (uint32_t i = 0; i < size; i++)
        sum += call->in->values[i];
    for (uint32_t i = 0; i < size; i++)
        call->out->values[i] = clamp(call->in->values[i] - sum / (int32_t)size);
    return 2 * size;
}

/* One output of a zero-padded 3 x 3 filter over `depth` input channels from `first`. */
static int8_t filter(const tensor *in, uint32_t y, uint32_t x, uint32_t first, uint32_t depth,
                     const int8_t *weights) {
    int32_t sum = 0;
    for (uint32_t tap = 0; tap < 9; tap++) {
        uint32_t row = y + tap / 3 - 1;
        uint32_t column = x + tap % 3 - 1;
        if (row < in->shape[HEIGHT] && column < in->shape[WIDTH])
            sum += dot(pixel(in, row, column) + first, weights + (size_t)tap * depth, depth);
    }
    return clamp(sum / 192);
}

static uint32_t convolve(const kernel_call *call, bool per_channel) {
    const tensor *out = call->out;
    uint32_t depth = per_channel ? 1 : call->in->shape[CHANNELS];
    for (uint32_t y = 0; y < out->shape[HEIGHT]; y++)
        for (uint32_t x = 0; x < out->shape[WIDTH]; x++)
            for (uint32_t c = 0; c < out->shape[CHANNELS]; c++)
                pixel(out, y, x)[c] = filter(call->in, y, x, per_channel ? c : 0, depth,
                                             call->weights + (size_t)c * 9 * depth);
    return 2 * 9 * depth * tensor_size(out);
}

static uint32_t conv(const kernel_call *call) {
    return convolve(call, false);
}

static uint32_t depthwise(const kernel_call *call) {
    return convolve(call, true);
}

/* Each of `rows` rows of the input times the weight matrix. */
static uint32_t multiply(const kernel_call *call, uint32_t rows) {
    uint32_t inputs = tensor_size(call->in) / rows;
    uint32_t outputs = tensor_size(call->out) / rows;
    for (size_t row = 0; row < rows; row++)
        for (size_t o = 0; o < outputs; o++)
            call->out->values[row * outputs + o] = clamp(
                dot(call->in->values + row * inputs, call->weights + o * inputs, inputs) / 128);
    return 2 * rows * inputs * outputs;
}

static uint32_t pointwise(const kernel_call *call) {
    return multiply(call, call->in->shape[HEIGHT] * call->in->shape[WIDTH]);
}

static uint32_t dense(const kernel_call *call) {
    return multiply(call, 1);
}

static uint32_t relu(const kernel_call *call) {
    uint32_t size = tensor_size(call->out);
    for (uint32_t i = 0; i < size; i++)
        call->out->values[i] = clamp(call->in->values[i] > 0 ? call->in->values[i] : 0);
    return size;
}

static uint32_t add(const kernel_call *call) {
    uint32_t size = tensor_size(call->out);
    for (uint32_t i = 0; i < size; i++)
        call->out->values[i] = clamp(call->in->values[i] + call->other->values[i]);
    return size;
}

/* A batch normalization, folded into a gain and an offset per channel. */
static uint32_t scale(const kernel_call *call) {
    uint32_t size = tensor_size(call->out);
    for (uint32_t i = 0; i < size; i++) {
        const int8_t *pair = call->weights + (size_t)2 * (i % call->out->shape[CHANNELS]);
        call->out->values[i] = clamp(call->in->values[i] * (256 + pair[0]) / 256 + pair[1] / 16);
    }
    return 2 * size;
}

static int8_t pool_window(const int8_t *corner, const tensor *in, uint32_t side, bool average) {
    int32_t result = average ? 0 : INT8_MIN;
    for (uint32_t i = 0; i < side * side; i++) {
        int32_t value = (int32_t)corner[pixel(in, i / side, i % side) - in->values];
        result = average ? result + value : value > result ? value : result;
    }
    int32_t count = (int32_t)(side * side);
    return clamp(average && count > 0 ? result / count : result);
}

static uint32_t pool(const kernel_call *call, bool average) {
    const tensor *out = call->out;
    uint32_t side = call->in->shape[WIDTH] / out->shape[WIDTH];
    for (uint32_t y = 0; y < out->shape[HEIGHT]; y++)
        for (uint32_t x = 0; x < out->shape[WIDTH]; x++)
            for (uint32_t c = 0; c < out->shape[CHANNELS]; c++)
                pixel(out, y, x)[c] =
                    pool_window(pixel(call->in, y * side, x * side) + c, call->in, side, average);
    return tensor_size(call->in);
}

static uint32_t max_pool(const kernel_call *call) {
    return pool(call, false);
}

static uint32_t average_pool(const kernel_call *call) {
    return pool(call, true);
}

static uint32_t largest_at(const tensor *of) {
    uint32_t best = 0;
    for (uint32_t i = 1; i < tensor_size(of); i++)
        best = of->values[i] > of->values[best] ? i : best;
    return best;
}

/* 2^(-below / 8) in 16 bits, linear between powers of two. */
static int32_t exponential(int32_t below) {
    return below >= 128 ? 0 : (0x10000 - below % 8 * 0x1000) >> below / 8;
}

static uint32_t softmax(const kernel_call *call) {
    const int8_t *in = call->in->values;
    const int8_t *top = &in[largest_at(call->in)];
    uint32_t size = tensor_size(call->out);
    int32_t sum = 1;
    for (uint32_t i = 0; i < size; i++)
        sum += exponential(*top - in[i]);
    for (uint32_t i = 0; i < size; i++)
        call->out->values[i] = clamp(exponential(*top - in[i]) * INT8_MAX / sum);
    return 6 * size;
}

/* The class and its score. */
static uint32_t argmax(const kernel_call *call) {
    uint32_t best = largest_at(call->in);
    call->out->values[0] = (int8_t)best;
    call->out->values[1] = call->in->values[best];
    return tensor_size(call->in);
}

uint32_t kernel_run(kernel_id kernel, const kernel_call *call) {
    static uint32_t (*const functions[])(const kernel_call *) = {
        [KERNEL_CAPTURE] = capture,     [KERNEL_NORMALIZE] = normalize,
        [KERNEL_CONV] = conv,           [KERNEL_DEPTHWISE] = depthwise,
        [KERNEL_POINTWISE] = pointwise, [KERNEL_RELU] = relu,
        [KERNEL_MAX_POOL] = max_pool,   [KERNEL_ADD] = add,
        [KERNEL_SCALE] = scale,         [KERNEL_AVERAGE_POOL] = average_pool,
        [KERNEL_DENSE] = dense,         [KERNEL_SOFTMAX] = softmax,
        [KERNEL_ARGMAX] = argmax,
    };
    return functions[kernel](call);
}
