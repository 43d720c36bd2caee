/* mpirun's command line. */
#ifndef PLAIT_RUNTIME_LAUNCH_OPTIONS_H
#define PLAIT_RUNTIME_LAUNCH_OPTIONS_H

#include <stdbool.h>

#include "runtime/place/place.h"

struct plait_options {
    struct plait_program *programs;
    int program_count;
    const char *app_file;         /* until it is read */
    struct plait_words app_words; /* of that file */
    int input_rank, timeout;
    bool quiet, help, version;
};

/* Options that stand for a parameter go into the registry. Parsing stops at --help or --version.
 * Release `options` after a failure too. */
int plait_options_parse(char **words, struct plait_options *options);
void plait_options_release(struct plait_options *options);

/* Reads the option at `*words` for the last program, and moves past it and its values. */
int plait_options_take_option(char ***words, struct plait_options *options);

/* Adds the program at `*words`, and moves to the next colon or the end. */
int plait_options_take_program(char ***words, struct plait_options *options);

void plait_options_show_help(void);

#endif
