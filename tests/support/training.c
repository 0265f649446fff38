#include "tests/support/training.h"

#include <math.h>
#include <stdio.h>

#include "host/base/random.h"
#include "tests/support/check.h"

enum {
    FADD,
    FMUL,
    FFMA,
    HFMA,
    TENSOR,
    DFMA,
    PIPES,
    VARIANTS = 8, /* of a family: tile sizes, data types */
    FAMILIES = 12,
};

typedef struct {
    const char *name;
    double chance;   /* that a layer launches it */
    bool multiplies; /* its work is a matrix product, not one pass over a tensor */
    bool on_weights;
} family;

static const family families[FAMILIES] = {
    {"nchwToNhwc", 0.6, false, false},      {"conv_fprop", 1, true, false},
    {"bn_fw_training", 0.8, false, false},  {"elementwise_relu", 0.9, false, false},
    {"elementwise_add", 0.4, false, false}, {"pool", 0.1, false, false},
    {"conv_dgrad", 1, true, false},         {"conv_wgrad", 1, true, false},
    {"bn_bw", 0.8, false, false},           {"reduce", 0.3, false, false},
    {"elementwise_cast", 1, false, true},   {"adam", 1, false, true},
};

typedef struct {
    double operations[PIPES]; /* for each unit of work */
    double passes;            /* over its tensors */
    double reuse;             /* L1 bytes for each byte of those */
    double efficiency;
} kernel;

static double log_normal(hp_random *random, double deviation) {
    double radius = sqrt(-2 * log(1 - hp_random_unit(random)));
    return exp(deviation * radius * cos(2 * M_PI * hp_random_unit(random)));
}

/* Half of a kernel's traits are its family's. */
static kernel make_kernel(uint64_t seed, size_t index, size_t variant) {
    hp_random kin = {seed * 7919 + index};
    hp_random own = {hp_random_next(&kin) + variant};
    bool multiplies = families[index].multiplies;
    kernel made = {.passes = 2 * log_normal(&kin, 0.3) * log_normal(&own, 0.3),
                   .reuse =
                       1 + (multiplies ? 4 : 0.3) * log_normal(&kin, 0.5) * log_normal(&own, 0.6),
                   .efficiency = 1 / (1 + 0.6 * log_normal(&kin, 0.6) * log_normal(&own, 0.6))};
    for (size_t pipe = 0; pipe < TENSOR; pipe++) {
        bool by_family = hp_random_unit(&kin) < 0.5;
        bool used = by_family != (hp_random_unit(&own) < 0.2);
        double count = log_normal(&kin, 0.8) * log_normal(&own, 0.6);
        made.operations[pipe] = used ? count * (multiplies ? 0.004 : 1) : 0;
    }
    if (multiplies && hp_random_unit(&own) < 0.75)
        made.operations[TENSOR] = log_normal(&own, 0.15) / 512;
    else if (multiplies)
        made.operations[FFMA] = log_normal(&own, 0.15);
    made.operations[DFMA] = !multiplies && hp_random_unit(&own) < 0.1 ? log_normal(&own, 1) : 0;
    return made;
}

static void write_launch(FILE *file, const kernel *code, double work, double bytes,
                         hp_random *layer, hp_random *noise) {
    const double l2_bytes = 6e6;
    double padded = work * (1 + 0.1 * log_normal(layer, 0.8));
    double l1 = bytes * code->passes * code->reuse * log_normal(layer, 0.15);
    double l2 = sqrt(l1 * bytes * code->passes) * log_normal(layer, 0.1) + 2e4;
    double dram =
        bytes * code->passes * (0.2 + 0.8 * bytes / (bytes + l2_bytes)) * log_normal(noise, 0.04);
    double compute_ns = padded * (code->operations[TENSOR] / 110 + code->operations[FFMA] / 7000);
    double busy_ns = fmax(compute_ns, dram / 800) / code->efficiency * log_normal(layer, 0.15);
    fprintf(file, ",%.0f,%.0f,%.0f,%.0f", (2500 + busy_ns) * log_normal(noise, 0.02), l1, l2, dram);
    for (size_t pipe = 0; pipe < PIPES; pipe++)
        fprintf(file, ",%.0f", padded * code->operations[pipe]);
    fputc('\n', file);
}

static void write_layer(FILE *file, uint64_t seed, uint64_t design, hp_random *noise) {
    hp_random layer = {seed * 104729 + design};
    size_t stage = hp_random_below(&layer, 5);
    double pixels = ldexp(4e5, -2 * (int)stage);
    double inputs = ldexp(16, (int)(stage + hp_random_below(&layer, 3)));
    double outputs = ldexp(16, (int)(stage + hp_random_below(&layer, 3)));
    double weights = inputs * outputs * (hp_random_below(&layer, 2) ? 9 : 1);
    for (size_t i = 0; i < FAMILIES; i++) {
        const family *kind = &families[i];
        if (hp_random_unit(&layer) >= kind->chance)
            continue;
        size_t variant = kind->multiplies ? (stage + hp_random_below(&layer, 4)) % VARIANTS
                                          : hp_random_below(&layer, 1 + hp_random_below(&layer, 4));
        kernel code = make_kernel(seed, i, variant);
        double elements = kind->on_weights ? weights : pixels * outputs;
        double moved = kind->multiplies ? pixels * (inputs + outputs) / 2 + weights : elements;
        fprintf(file, "%s_kernel<%zu>", kind->name, 32 * (variant + 1));
        write_launch(file, &code, kind->multiplies ? pixels * weights : elements, 2 * moved, &layer,
                     noise);
    }
}

void test_write_training(const char *path, uint64_t seed, size_t layers, size_t steps) {
    FILE *file = fopen(path, "w");
    CHECK(file);
    fputs("name,duration_ns," TRAINING_MEMORY_COLUMNS "," TRAINING_ARITHMETIC_COLUMNS "\n", file);
    hp_random noise = {seed};
    for (size_t step = 0; step < steps; step++) {
        /* Networks repeat their blocks, so layers share designs. */
        hp_random network = {~seed};
        for (size_t i = 0; i < layers; i++)
            write_layer(file, seed, hp_random_below(&network, 1 + layers / 2), &noise);
    }
    CHECK(fclose(file) == 0);
}
