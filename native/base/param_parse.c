#include "base/param_parse.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lines.h"

static const char size_units[] = "kmg";

static bool parse_bool(const char *text, int64_t *out)
{
    static const char *const words[][2] = {
        {"0", "1"},    {"false", "true"},      {"f", "t"}, {"no", "yes"}, {"n", "y"},
        {"off", "on"}, {"disabled", "enabled"}};
    for (size_t pair = 0; pair < plait_countof(words); pair++) {
        for (int value = 0; value < 2; value++) {
            if (strcasecmp(text, words[pair][value]) == 0) {
                *out = value;
                return true;
            }
        }
    }
    return false;
}

/* The factor of "k", "KB", "MiB" and the like; 0 for anything else. */
static int64_t unit_factor(const char *unit)
{
    const char *found = *unit ? strchr(size_units, tolower((unsigned char)*unit)) : NULL;
    if (!found || (unit[1] && strcasecmp(unit + 1, "b") != 0 && strcasecmp(unit + 1, "ib") != 0))
        return 0;
    return INT64_C(1024) << (10 * (found - size_units));
}

static bool parse_number(const struct plait_param_row *row, const char *text, int64_t *out)
{
    char *end = NULL;
    errno = 0;
    int64_t number = strtoll(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    if (errno || end == text)
        return false;
    end = plait_skip_blanks(end);
    if (*end) {
        int64_t factor = row->type == PLAIT_VALUE_SIZE ? unit_factor(end) : 0;
        if (!factor || __builtin_mul_overflow(number, factor, &number))
            return false;
    }
    if (number < row->minimum || number > row->maximum)
        return false;
    *out = number;
    return true;
}

bool plait_param_parse_value(const struct plait_param_row *row, const char *text, int64_t *out)
{
    if (strlen(text) > PLAIT_PARAM_VALUE_LIMIT)
        return false;
    if (row->type == PLAIT_VALUE_BOOL)
        return parse_bool(text, out);
    if (row->type != PLAIT_VALUE_TEXT)
        return parse_number(row, text, out);
    *out = 0;
    return true;
}

static void format_size(int64_t bytes, char *text, size_t size)
{
    char unit[2] = "";
    for (const char *next = size_units; *next && bytes && bytes % 1024 == 0; next++) {
        bytes /= 1024;
        unit[0] = *next;
    }
    snprintf(text, size, "%" PRId64 "%s", bytes, unit);
}

void plait_param_describe_values(const struct plait_param_row *row, char *text, size_t size)
{
    char low[24], high[24];
    switch (row->type) {
    case PLAIT_VALUE_BOOL:
        snprintf(text, size, "true or false");
        break;
    case PLAIT_VALUE_INT:
        snprintf(text, size, "a whole number from %" PRId64 " to %" PRId64, row->minimum,
                 row->maximum);
        break;
    case PLAIT_VALUE_SIZE:
        format_size(row->minimum, low, sizeof low);
        format_size(row->maximum, high, sizeof high);
        snprintf(text, size, "a size from %s to %s", low, high);
        break;
    case PLAIT_VALUE_TEXT:
        snprintf(text, size, "text of at most %d bytes", PLAIT_PARAM_VALUE_LIMIT);
        break;
    }
}

/* What follows the "=", without its quotes or comment. NULL if the quotes do not enclose it. */
static char *cut_value(char *text)
{
    text = plait_skip_blanks(text);
    if (*text != '"' && *text != '\'') {
        text[strcspn(text, "#")] = '\0';
        return plait_trim(text);
    }
    char *close = strchr(text + 1, *text);
    if (!close)
        return NULL;
    const char *rest = plait_skip_blanks(close + 1);
    if (*rest && *rest != '#')
        return NULL;
    *close = '\0';
    return text + 1;
}

static int refuse_line(const struct plait_param_reader *reader, int number, const char *line,
                       const char *fix)
{
    if (reader->lenient)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARG, "%s, line %d: cannot read \"%.80s\"; %s", reader->path, number,
                      line, fix);
}

static int parse_line(const struct plait_param_reader *reader, int number, char *line)
{
    char *name_end = line;
    while (!strchr("=#", *name_end) && !plait_blank_length(name_end))
        name_end++;
    char *equals = plait_skip_blanks(name_end);
    if (name_end == line || *equals != '=')
        return refuse_line(reader, number, line, "write name = value, or start a comment with #");
    const char *value = cut_value(equals + 1);
    if (!value)
        return refuse_line(reader, number, line, "put the whole value in one pair of quotes");
    *name_end = '\0';
    return reader->take(reader, number, line, value);
}

int plait_param_parse_text(const struct plait_param_reader *reader, char *text, size_t length)
{
    int error = reader->lenient ? PLAIT_OK : plait_lines_check(reader->path, text, length);
    struct plait_lines lines = {.rest = text};
    for (char *line; !error && (line = plait_lines_next(&lines));)
        error = parse_line(reader, lines.number, line);
    return error;
}

static int refuse_file(const struct plait_param_reader *reader, const char *why)
{
    if (reader->lenient)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARG, "cannot read parameters from %s: %s", reader->path, why);
}

static int parse_open_file(const struct plait_param_reader *reader, int file)
{
    char *text = NULL;
    size_t length = 0;
    int cause = plait_lines_load(file, PLAIT_PARAM_FILE_LIMIT, &text, &length);
    if (!text)
        return refuse_file(reader, cause == EFBIG ? "it is larger than the limit of 1 MiB"
                                                  : strerror(cause));
    int error = plait_param_parse_text(reader, text, length);
    free(text);
    return error;
}

int plait_param_parse_file(const struct plait_param_reader *reader)
{
    int file = open(reader->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) {
        int cause = errno;
        /* A file that cannot even be seen, as in another user's HOME, is as good as absent. */
        return access(reader->path, F_OK) == 0 ? refuse_file(reader, strerror(cause)) : PLAIT_OK;
    }
    int error = parse_open_file(reader, file);
    close(file);
    return error;
}
