#include "runtime/launch/appfile.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/place/textfile.h"

struct reading {
    struct plait_options *options;
    struct plait_program defaults;
};

static void inherit(struct plait_program *program, struct plait_program *defaults)
{
    if (!program->count)
        program->count = defaults->count;
    if (!program->directory)
        program->directory = defaults->directory;
    if (!program->hostfile)
        program->hostfile = defaults->hostfile;
    /* Only once, or each line would add their slots again. Later lines share the job's hosts. */
    if (!program->hosts.count) {
        program->hosts = defaults->hosts;
        defaults->hosts = (struct plait_words){0};
    }
    for (size_t i = 0; i < defaults->exports.count; i++)
        plait_words_insert(&program->exports, i, plait_must(strdup(defaults->exports.items[i])));
}

static int take_line(char **words, int line, void *state)
{
    (void)line;
    struct reading *reading = state;
    struct plait_options *options = reading->options;
    /* Programs point into their words, so the options keep those. */
    size_t first = options->app_words.count;
    for (; *words; words++)
        plait_words_append(&options->app_words, *words);
    words = options->app_words.items + first;
    do {
        if (options->program_count == PLAIT_APP_FILE_PROGRAM_LIMIT)
            return plait_fail(PLAIT_ERR_ARG, "an app file has at most %d programs; use -n",
                              PLAIT_APP_FILE_PROGRAM_LIMIT);
        if (plait_options_take_program(&words, options))
            return PLAIT_ERR_ARG;
        if (options->app_file || options->help || options->version)
            return plait_fail(PLAIT_ERR_ARG,
                              "--app, --help and --version belong on the command line");
        inherit(&options->programs[options->program_count - 1], &reading->defaults);
    } while (*words++);
    return PLAIT_OK;
}

int plait_app_file_read(struct plait_options *options)
{
    if (options->program_count > 1 || options->programs[0].arguments.count)
        return plait_fail(PLAIT_ERR_ARG, "--app gives all programs; name none beside it");
    struct reading reading = {options, options->programs[0]};
    struct plait_textfile file = {.kind = "app file",
                                  .path = options->app_file,
                                  .commands = true,
                                  .take = take_line,
                                  .state = &reading};
    options->program_count = 0;
    options->app_file = NULL;
    int error = plait_textfile_read(&file);
    plait_words_clear(&reading.defaults.hosts);
    plait_words_clear(&reading.defaults.exports);
    return error;
}
