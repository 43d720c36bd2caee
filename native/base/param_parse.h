/* The syntax of parameters' values and files. */
#ifndef PLAIT_BASE_PARAM_PARSE_H
#define PLAIT_BASE_PARAM_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/param.h"

enum { PLAIT_PARAM_FILE_LIMIT = 1 << 20, PLAIT_PARAM_VALUE_LIMIT = 4096 };

/* Whether `text` is a value of the row's type, within its limits. Gives 0 for TEXT. */
bool plait_param_parse_value(const struct plait_param_row *row, const char *text, int64_t *out);

/* Says which values a row takes: "a whole number from 0 to 100". */
void plait_param_describe_values(const struct plait_param_row *row, char *text, size_t size);

/* Receives the settings of a file, in order. */
struct plait_param_reader {
    const char *path;
    bool lenient; /* the file is another program's, so lines that make no sense are passed over */
    int (*take)(const struct plait_param_reader *reader, int line, const char *name,
                const char *value);
    void *state;
};

/* Reads the file at reader->path. One that does not exist is empty. */
int plait_param_parse_file(const struct plait_param_reader *reader);

/* The same for a file's contents: `length` bytes and a NUL, which are overwritten. */
int plait_param_parse_text(const struct plait_param_reader *reader, char *text, size_t length);

#endif
