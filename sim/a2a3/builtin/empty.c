/* Independent tasks that do nothing, to show what the runtime itself costs. The size counts them.
 */
#include "sim/a2a3/builtin/builtin.h"

enum {
    TASKS_PER_SCOPE = 1000
};

static const hp_sim_kernel kernels[] = {
    {.name = "empty_aic", .cost_us = 0.02},
    {.name = "empty_aiv", .cost_us = 0.02},
};

static void orchestrate(hp_sim *sim) {
    const hp_sim_task on_cube = {.aic = &kernels[0]};
    const hp_sim_task on_vector = {.aiv0 = &kernels[1]};
    for (uint32_t left = hp_size_or(sim, 10000); left > 0;) {
        hp_sim_scope_begin(sim, false);
        for (int i = 0; i < TASKS_PER_SCOPE && left > 0; i++, left--)
            hp_sim_submit(sim, left % 3 == 0 ? &on_cube : &on_vector);
        hp_sim_scope_end(sim);
    }
}

const hp_sim_workload hp_empty_workload = {
    .version = HP_SIM_VERSION,
    .orchestrate = orchestrate,
    .kernels = kernels,
    .kernel_count = sizeof kernels / sizeof *kernels,
    .aicpu_threads = 4,
};
