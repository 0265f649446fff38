/* Accel-Sim names a kernel as the linker does, and profilers as the source does. */
#ifndef HP_HOST_ACCEL_SIM_NAMES_H
#define HP_HOST_ACCEL_SIM_NAMES_H

#include <stdbool.h>

/* Whether the two can be one kernel. Two mangled names must be equal; otherwise the function's own
 * name decides, without its scope, template arguments and parameters. "" agrees with anything. */
bool hp_kernel_names_agree(const char *left, const char *right);

#endif
