#include "sim/a2a3/builtin/builtin.h"

#include <math.h>
#include <stdio.h>

#include "host/base/random.h"

hp_tensor hp_random_input(hp_sim *sim, hp_tensor tensor, unsigned stream) {
    tensor = hp_sim_external(sim, tensor);
    hp_random random = {sim->seed};
    random.state = hp_random_next(&random) + stream;
    float *values = hp_floats(&tensor);
    for (size_t i = 0; i < (size_t)tensor.shape[0] * tensor.strides[0]; i++)
        values[i] = (float)(2 * hp_random_unit(&random) - 1);
    return tensor;
}

void hp_expect_element(hp_sim *sim, const hp_tensor *result, size_t index, double expected) {
    const double tolerance = 1e-4;
    double actual = hp_floats(result)[index];
    if (fabs(actual - expected) <= tolerance * (1 + fabs(expected)))
        return;
    char message[200];
    (void)snprintf(message, sizeof message,
                   "element %zu is %g, and a plain computation gives %g; look for a missing edge",
                   index, actual, expected);
    hp_sim_fail(sim, message);
}
