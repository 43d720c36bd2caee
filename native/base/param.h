/* The registry of parameters. Each is one row of a file in base/params/:
 *
 *     PLAIT_PARAM(name, TYPE, "default", minimum, maximum, "Help.")
 *
 * TYPE is BOOL, INT, SIZE (takes k, m and g) or TEXT. The limits apply to INT and SIZE. */
#ifndef PLAIT_BASE_PARAM_H
#define PLAIT_BASE_PARAM_H

#include <stdint.h>

enum plait_param {
#define PLAIT_PARAM(name, type, fallback, minimum, maximum, help) PLAIT_PARAM_##name,
#include "base/params/all.def"
#undef PLAIT_PARAM
    PLAIT_PARAM_COUNT
};

/* Reads the files and the environment, once. Fails on a value that does not fit its parameter. */
int plait_param_load(void);

/* Sets a value from the command line, which outranks every other source. */
int plait_param_set(const char *name, const char *value);

/* The value of a BOOL, INT or SIZE parameter. */
int64_t plait_param_number(enum plait_param param);

/* The value of any parameter, as text. Never NULL. */
const char *plait_param_text(enum plait_param param);

#endif
