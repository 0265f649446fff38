/* The built-in workloads. They use nothing of the simulator but hilprof/sim.h. Their costs are
 * illustrative: no hardware was measured for them. */
#ifndef HP_SIM_A2A3_BUILTIN_H
#define HP_SIM_A2A3_BUILTIN_H

#include "hilprof/sim.h"

extern const hp_sim_workload hp_vector_workload;
extern const hp_sim_workload hp_bgemm_workload;
extern const hp_sim_workload hp_paged_attention_workload;
extern const hp_sim_workload hp_empty_workload;

static inline float *hp_floats(const hp_tensor *tensor) {
    return hp_tensor_data(tensor);
}

static inline uint32_t hp_size_or(const hp_sim *sim, uint32_t otherwise) {
    return sim->size ? (uint32_t)sim->size : otherwise;
}

/* An external tensor of floats from -1 to 1, which follow from the seed and from `stream`. */
hp_tensor hp_random_input(hp_sim *sim, hp_tensor tensor, unsigned stream);

/* Ends the run as a wrong result unless element `index` of a dense tensor is close to `expected`.
 */
void hp_expect_element(hp_sim *sim, const hp_tensor *result, size_t index, double expected);

#endif
