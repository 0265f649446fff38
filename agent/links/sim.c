/* sim:WORKLOAD[,key=value...], the a2a3 simulator. The session runs in its virtual time. */
#include "agent/links/sim.h"

#include "agent/cli.h"

typedef struct {
    hp_link link;
    hp_simulator *simulator;
    hp_virtual *device;
} sim_link;

static hp_link_status read_sim(hp_link *link, uint8_t *bytes, size_t capacity, size_t *size,
                               int64_t timeout_ns, hp_error *error) {
    hp_virtual *device = ((sim_link *)link)->device;
    if (!hp_virtual_read(device, bytes, capacity, size, timeout_ns, error))
        return HP_LINK_FAILED;
    if (*size > 0)
        return HP_LINK_DATA;
    return hp_virtual_is_gone(device) ? HP_LINK_END : HP_LINK_TIMEOUT;
}

static void write_sim(hp_link *link, const uint8_t *bytes, size_t size) {
    hp_virtual_write(((sim_link *)link)->device, bytes, size);
}

static int64_t now_ns(hp_link *link) {
    return hp_virtual_now_ns(((sim_link *)link)->device);
}

static bool close_sim(hp_link *link, hp_error *error) {
    hp_simulator *simulator = ((sim_link *)link)->simulator;
    for (size_t i = 0; hp_simulator_warning(simulator, i); i++)
        hp_say("warning: %s", hp_simulator_warning(simulator, i));
    bool ok = hp_simulator_outcome(simulator, error);
    hp_simulator_free(simulator);
    free(link);
    return ok;
}

hp_link *hp_sim_open(const char *address, const hp_link_options *options, hp_error *error) {
    (void)options;
    hp_simulator *simulator = hp_simulator_open(address, error);
    sim_link *self = simulator ? malloc(sizeof *self) : NULL;
    if (!self) {
        if (simulator)
            (void)hp_fail_memory(error);
        hp_simulator_free(simulator);
        return NULL;
    }
    self->link = (hp_link){
        .read = read_sim,
        .write = write_sim,
        .close = close_sim,
        .now_ns = now_ns,
        .origin = hp_stored_Source_Origin_SIMULATOR,
        .advice = "lower --link-loss and --link-corruption",
    };
    self->simulator = simulator;
    self->device = hp_simulator_device(simulator);
    return &self->link;
}

const hp_simulator *hp_sim_link_simulator(const hp_link *link) {
    return ((const sim_link *)link)->simulator;
}
