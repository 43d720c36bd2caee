/* Open MPI's parameters, which scripts written for it pass whether or not they mean anything. */
#ifndef PLAIT_BASE_PARAM_FOREIGN_H
#define PLAIT_BASE_PARAM_FOREIGN_H

#include <stdbool.h>

/* Whether a name that Plait does not know is Open MPI's, and not a slip for one of Plait's. */
bool plait_param_is_foreign(const char *name);

#endif
