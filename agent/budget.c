#include "agent/budget.h"

#include <string.h>

static bool read_error(const char *text, double *share, hp_error *error) {
    char *end = NULL;
    double percent = strtod(text, &end);
    *share = percent / 100;
    return (end != text && (!*end || strcmp(end, "%") == 0) && percent > 0 && percent <= 100) ||
           hp_fail(error, "--error is \"%s\", expected a percentage such as 5%%", text);
}

bool hp_argument_budget(const hp_arguments *arguments, hp_budget *budget, hp_error *error) {
    const char *percent = hp_argument(arguments, "error");
    if (percent && hp_argument(arguments, "speedup"))
        return hp_fail(error, "give --speedup or --error, not both");
    return hp_argument_real(arguments, "speedup", 1, 1e12, &budget->speedup, error) &&
           hp_argument_real(arguments, "launch-cost", 0, 1e18, &budget->launch_cost, error) &&
           (!percent || read_error(percent, &budget->error, error));
}
