/* The registry of parameters. Each is one row of a file in base/params/:
 *
 *     PLAIT_PARAM(name, TYPE, "default", minimum, maximum, "Help.")
 *
 * TYPE is BOOL, INT, SIZE (takes k, m and g) or TEXT. The limits apply to INT and SIZE. */
#ifndef PLAIT_BASE_PARAM_H
#define PLAIT_BASE_PARAM_H

#include <stdint.h>

#include "base/compiler.h"

enum plait_param {
#define PLAIT_PARAM(name, type, fallback, minimum, maximum, help) PLAIT_PARAM_##name,
#include "base/params/all.def"
#undef PLAIT_PARAM
    PLAIT_PARAM_COUNT
};

enum plait_param_type { PLAIT_VALUE_BOOL, PLAIT_VALUE_INT, PLAIT_VALUE_SIZE, PLAIT_VALUE_TEXT };

struct plait_param_row {
    const char *name;
    enum plait_param_type type;
    const char *fallback;
    int64_t minimum, maximum;
    const char *help;
};

/* Each source outranks those before it. */
enum plait_param_source {
    PLAIT_SOURCE_DEFAULT,
    PLAIT_SOURCE_SITE_FILE,
    PLAIT_SOURCE_USER_FILE,
    PLAIT_SOURCE_ENVIRONMENT,
    PLAIT_SOURCE_COMMAND_LINE,
};

/* Reads the files and the environment, once. Fails on a value that does not fit its parameter,
 * which then keeps its default. The functions below load too, but leave the report to this one. */
int plait_param_load(void);

/* Sets a value from the command line, which outranks every other source. Call it before
 * plait_param_load, so that a bad value that it replaces is no fault. Open MPI's names that mean
 * nothing here are accepted; for any other unknown name the error suggests the nearest. */
int plait_param_set(const char *name, const char *value);

/* The same, with the rank of the command line, for a value that comes from `origin`. */
int plait_param_override(enum plait_param param, const char *value, const char *origin);

/* Puts the command line's values into this process's environment, under names that start with
 * PLAIT_PARAM_FORWARDED. A process that inherits them takes them as from its own command line. */
int plait_param_export(void);
#define PLAIT_PARAM_FORWARDED "PLAIT_COMMAND_LINE_"

/* The value of a BOOL, INT or SIZE parameter. */
int64_t plait_param_number(enum plait_param param);

/* The value of any parameter, as text. Never NULL; valid until the parameter is set again. */
const char *plait_param_text(enum plait_param param);

enum plait_param_source plait_param_source(enum plait_param param);

/* Where the value came from, in words: "the command line", "/etc/plait/params.conf, line 3". */
const char *plait_param_origin(enum plait_param param);

/* Refuses a value that only its user can judge, naming it and its origin. `format` says what to
 * give instead: "use core or none". Returns PLAIT_ERR_ARG. */
int plait_param_reject(enum plait_param param, const char *format, ...) PLAIT_PRINTF(2, 3);

const struct plait_param_row *plait_param_row(enum plait_param param);

/* Looks a parameter up. Fails with a suggestion if there is none of that name. */
int plait_param_find(const char *name, enum plait_param *out);

#endif
