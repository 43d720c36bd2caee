/* Open MPI's parameters, which scripts written for it pass whether or not they mean anything. */
#ifndef PLAIT_BASE_PARAM_FOREIGN_H
#define PLAIT_BASE_PARAM_FOREIGN_H

#include <stdbool.h>
#include <stddef.h>

/* Plait's name for what Open MPI also calls by these `length` characters, or NULL. */
const char *plait_param_synonym(const char *name, size_t length);

/* Whether a name that Plait does not know is Open MPI's, and not a slip for one of Plait's. */
bool plait_param_is_foreign(const char *name);

#endif
