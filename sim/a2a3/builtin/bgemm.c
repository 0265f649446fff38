/* C = A B for a batch of square matrices, in tiles: cube cores multiply, and vector cores add each
 * product into its tile of C. The size is the batch. */
#include "sim/a2a3/builtin/builtin.h"

enum {
    TILE = 32,
    TILES = 4,
    SIDE = TILE * TILES,
};

static float *row_of(const hp_tensor *tile, size_t row) {
    return hp_floats(tile) + row * tile->strides[tile->rank - 2];
}

static void gemm_tile(const hp_sim_call *call) {
    for (size_t row = 0; row < TILE; row++) {
        float *out = row_of(&call->tensors[2], row);
        for (size_t column = 0; column < TILE; column++)
            out[column] = 0;
        for (size_t k = 0; k < TILE; k++) {
            float factor = row_of(&call->tensors[0], row)[k];
            const float *right = row_of(&call->tensors[1], k);
            for (size_t column = 0; column < TILE; column++)
                out[column] += factor * right[column];
        }
    }
}

static void add_tile(const hp_sim_call *call) {
    for (size_t row = 0; row < TILE; row++)
        for (size_t column = 0; column < TILE; column++)
            row_of(&call->tensors[0], row)[column] += row_of(&call->tensors[1], row)[column];
}

enum {
    GEMM_TILE,
    ADD_TILE,
    KERNELS,
};

static const hp_sim_kernel kernels[KERNELS] = {
    [GEMM_TILE] = {"gemm_tile", gemm_tile, 24, 0.05},
    [ADD_TILE] = {"add_tile", add_tile, 5, 0.05},
};

static hp_tensor tile_of(hp_tensor matrices, uint32_t matrix, uint32_t row, uint32_t column) {
    hp_tensor band = hp_tensor_slice(hp_tensor_slice(matrices, 0, matrix, 1), 1, row * TILE, TILE);
    return hp_tensor_slice(band, 2, column * TILE, TILE);
}

static void submit_product(hp_sim *sim, hp_tensor a, hp_tensor b, hp_tensor c) {
    hp_tensor product = HP_TENSOR(HP_F32, TILE, TILE);
    hp_sim_submit(sim, &(hp_sim_task){.aic = &kernels[GEMM_TILE],
                                      .args = {{HP_IN, &a}, {HP_IN, &b}, {HP_NEW, &product}}});
    hp_sim_submit(sim, &(hp_sim_task){.aiv0 = &kernels[ADD_TILE],
                                      .args = {{HP_INOUT, &c}, {HP_IN, &product}}});
}

static void check(hp_sim *sim, const hp_tensor *a, const hp_tensor *b, const hp_tensor *c) {
    for (size_t row = 0; row < (size_t)c->shape[0] * SIDE; row++) {
        for (size_t column = 0; column < SIDE; column++) {
            double sum = 0;
            for (size_t k = 0; k < SIDE; k++)
                sum += (double)row_of(a, row)[k] * row_of(b, row - row % SIDE + k)[column];
            hp_expect_element(sim, c, row * SIDE + column, sum);
        }
    }
}

static void orchestrate(hp_sim *sim) {
    uint32_t batch = hp_size_or(sim, 4);
    hp_tensor a = hp_random_input(sim, HP_TENSOR(HP_F32, batch, SIDE, SIDE), 0);
    hp_tensor b = hp_random_input(sim, HP_TENSOR(HP_F32, batch, SIDE, SIDE), 1);
    hp_tensor c = hp_sim_external(sim, HP_TENSOR(HP_F32, batch, SIDE, SIDE));
    for (uint32_t matrix = 0; matrix < batch; matrix++) {
        for (uint32_t tile = 0; tile < TILES * TILES; tile++) {
            uint32_t row = tile / TILES;
            uint32_t column = tile % TILES;
            hp_sim_scope_begin(sim, false);
            for (uint32_t k = 0; k < TILES; k++)
                submit_product(sim, tile_of(a, matrix, row, k), tile_of(b, matrix, k, column),
                               tile_of(c, matrix, row, column));
            hp_sim_scope_end(sim);
        }
    }
    hp_sim_finish(sim);
    check(sim, &a, &b, &c);
}

const hp_sim_workload hp_bgemm_workload = {
    .version = HP_SIM_VERSION,
    .orchestrate = orchestrate,
    .kernels = kernels,
    .kernel_count = KERNELS,
    .aicpu_threads = 4,
};
