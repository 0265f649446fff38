/* The line through a band that no line at the declared rate fits. */
#ifndef HP_HOST_SMOOTH_H
#define HP_HOST_SMOOTH_H

#include "host/clock/band.h"

/* Sets the knots' line_ns and the two likely periods. False when memory runs out. */
bool hp_band_smooth(hp_band *band);

#endif
