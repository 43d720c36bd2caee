/* For tests of bad arguments. The error handler in force must be MPI_ERRORS_RETURN. */
#ifndef PLAIT_TEST_REFUSAL_H
#define PLAIT_TEST_REFUSAL_H

#include <mpi.h>

#include "check.h"

/* That a call fails with this class, and with a message that contains `part`. */
#define CHECK_REFUSED(call, want, part)                                                            \
    check_refused(__FILE__, __LINE__, "the error of " #call, call, want, part)

static inline void check_refused(const char *file, int line, const char *what, int code, int want,
                                 const char *part)
{
    char text[MPI_MAX_ERROR_STRING];
    int length, error_class;
    MPI_Error_string(code, text, &length);
    MPI_Error_class(code, &error_class);
    check_equal(file, line, what, error_class, want);
    check_text(file, line, what, text, part, 0);
}

#endif
