/* mpirun's command line. */
#ifndef PLAIT_RUNTIME_LAUNCH_OPTIONS_H
#define PLAIT_RUNTIME_LAUNCH_OPTIONS_H

#include <stdbool.h>

#include "runtime/process/words.h"

/* What stands between two colons. */
struct plait_program {
    int count;             /* 0 without -n */
    const char *directory; /* NULL without --wdir */
    struct plait_words exports, arguments;
};

struct plait_options {
    struct plait_program *programs;
    int program_count;
    struct plait_words hosts; /* the value of each --host */
    int input_rank, timeout;
    bool quiet, help, version;
};

/* Options that stand for a parameter go into the registry. Parsing stops at --help or --version.
 * Release `options` after a failure too. */
int plait_options_parse(char **words, struct plait_options *options);
void plait_options_release(struct plait_options *options);

void plait_options_show_help(void);

/* Reads a whole number from `minimum` to `maximum`; the fault names it as `what`. */
int plait_options_number(const char *what, const char *text, int minimum, int maximum, int *out);

#endif
