/* Whoever finds a fault describes it, once; callers only pass its class up. */
#ifndef PLAIT_BASE_ERROR_H
#define PLAIT_BASE_ERROR_H

#include "base/compiler.h"
#include "base/constants.h"

#define PLAIT_OK 0

/* Keeps a description of the fault for this thread. Its arguments may include the last one. */
void plait_error_describe(int error_class, const char *format, ...) PLAIT_COLD PLAIT_PRINTF(2, 3);

/* Describes a fault and gives its class: `return plait_fail(PLAIT_ERR_RANK, "dest is %d...")`.
 * A macro, so that compilers and analysers see the value. `error_class` is evaluated twice. */
#define plait_fail(error_class, ...) (plait_error_describe(error_class, __VA_ARGS__), (error_class))

/* This thread's last description and its class; "" and PLAIT_OK before the first. */
const char *plait_error_text(void);
int plait_error_last_class(void);

#endif
