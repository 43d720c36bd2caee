/* Lines on standard error, for what the user asked to see and for fatal errors. */
#ifndef PLAIT_BASE_LOG_H
#define PLAIT_BASE_LOG_H

#include "base/compiler.h"

/* Sets the rank that later lines name. */
void plait_log_set_rank(int rank);

/* Writes "[host:rank] text\n" in one piece, so that ranks' lines do not mix. */
void plait_log(const char *format, ...) PLAIT_COLD PLAIT_PRINTF(1, 2);

#endif
