/* The options that set a selection's budget, for the commands that select. */
#ifndef HP_AGENT_BUDGET_H
#define HP_AGENT_BUDGET_H

#include "agent/cli.h"
#include "host/select/select.h"

/* Reads --speedup, --error and --launch-cost into a zeroed budget. */
bool hp_argument_budget(const hp_arguments *arguments, hp_budget *budget, hp_error *error);

#endif
