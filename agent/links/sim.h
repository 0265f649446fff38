#ifndef HP_AGENT_LINKS_SIM_H
#define HP_AGENT_LINKS_SIM_H

#include "agent/links/link.h"
#include "sim/a2a3/simulator.h"

/* The simulator behind a link that hp_sim_open() made. Closing the link frees it. */
const hp_simulator *hp_sim_link_simulator(const hp_link *link);

#endif
