/* f = (a + b + 1)(a + b + 2) + (a + b), as a diamond of five tasks for each row. The size counts
 * rows. */
#include "sim/a2a3/builtin/builtin.h"

enum {
    ROW = 16384
};

static void add(const hp_sim_call *call) {
    const float *left = hp_floats(&call->tensors[0]);
    const float *right = hp_floats(&call->tensors[1]);
    float *out = hp_floats(&call->tensors[2]);
    for (int i = 0; i < ROW; i++)
        out[i] = left[i] + right[i];
}

static void add_scalar(const hp_sim_call *call) {
    const float *in = hp_floats(&call->tensors[0]);
    float *out = hp_floats(&call->tensors[1]);
    for (int i = 0; i < ROW; i++)
        out[i] = in[i] + (float)call->scalars[0];
}

static void multiply(const hp_sim_call *call) {
    const float *left = hp_floats(&call->tensors[0]);
    const float *right = hp_floats(&call->tensors[1]);
    float *out = hp_floats(&call->tensors[2]);
    for (int i = 0; i < ROW; i++)
        out[i] = left[i] * right[i];
}

enum {
    ADD,
    ADD_SCALAR,
    MULTIPLY,
    KERNELS,
};

static const hp_sim_kernel kernels[KERNELS] = {
    [ADD] = {"add", add, 6, 0},
    [ADD_SCALAR] = {"add_scalar", add_scalar, 4, 0},
    [MULTIPLY] = {"multiply", multiply, 6, 0},
};

static void submit_row(hp_sim *sim, hp_tensor a, hp_tensor b, hp_tensor f) {
    hp_tensor sum = HP_TENSOR(HP_F32, 1, ROW);
    hp_tensor factors[2] = {sum, sum};
    hp_tensor product = sum;
    hp_sim_scope_begin(sim, false);
    hp_sim_submit(sim, &(hp_sim_task){.aiv0 = &kernels[ADD],
                                      .args = {{HP_IN, &a}, {HP_IN, &b}, {HP_NEW, &sum}}});
    for (uint64_t i = 0; i < 2; i++)
        hp_sim_submit(sim, &(hp_sim_task){.aiv0 = &kernels[ADD_SCALAR],
                                          .args = {{HP_IN, &sum}, {HP_NEW, &factors[i]}},
                                          .scalars = {i + 1}});
    hp_sim_submit(sim, &(hp_sim_task){
                           .aiv0 = &kernels[MULTIPLY],
                           .args = {{HP_IN, &factors[0]}, {HP_IN, &factors[1]}, {HP_NEW, &product}},
                       });
    hp_sim_submit(sim, &(hp_sim_task){.aiv0 = &kernels[ADD],
                                      .args = {{HP_IN, &product}, {HP_IN, &sum}, {HP_OUT, &f}}});
    hp_sim_scope_end(sim);
}

static void orchestrate(hp_sim *sim) {
    uint32_t rows = hp_size_or(sim, 1);
    hp_tensor a = hp_random_input(sim, HP_TENSOR(HP_F32, rows, ROW), 0);
    hp_tensor b = hp_random_input(sim, HP_TENSOR(HP_F32, rows, ROW), 1);
    hp_tensor f = hp_sim_external(sim, HP_TENSOR(HP_F32, rows, ROW));
    for (uint32_t row = 0; row < rows; row++)
        submit_row(sim, hp_tensor_slice(a, 0, row, 1), hp_tensor_slice(b, 0, row, 1),
                   hp_tensor_slice(f, 0, row, 1));
    hp_sim_finish(sim);

    for (size_t i = 0; i < (size_t)rows * ROW; i++) {
        double sum = (double)hp_floats(&a)[i] + hp_floats(&b)[i];
        hp_expect_element(sim, &f, i, (sum + 1) * (sum + 2) + sum);
    }
}

const hp_sim_workload hp_vector_workload = {
    .version = HP_SIM_VERSION,
    .orchestrate = orchestrate,
    .kernels = kernels,
    .kernel_count = KERNELS,
    .block_dim = 3,
    .aicpu_threads = 4,
};
