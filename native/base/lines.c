#include "base/lines.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"

#define NO_BREAK_SPACE "\xc2\xa0"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int plait_lines_load(int file, size_t limit, char **text, size_t *length)
{
    char *bytes = NULL;
    size_t used = 0, room = 0;
    int cause = EFBIG;
    while (used <= limit) {
        if (used == room) {
            room = room ? 2 * room : 4096;
            char *larger = realloc(bytes, room);
            if (!larger) {
                cause = ENOMEM;
                break;
            }
            bytes = larger;
        }
        ssize_t got = read(file, bytes + used, room - used);
        if (got == 0) {
            bytes[used] = '\0';
            *text = bytes;
            *length = used;
            return 0;
        }
        if (got > 0) {
            used += (size_t)got;
        } else if (errno != EINTR) {
            cause = errno;
            break;
        }
    }
    free(bytes);
    return cause;
}

int plait_lines_check(const char *path, const char *text, size_t length)
{
    if (strlen(text) != length)
        return plait_fail(PLAIT_ERR_ARG, "%s has NUL bytes, as UTF-16 does; save it as UTF-8",
                          path);
    return PLAIT_OK;
}

/* Text pasted from a web page has no-break spaces. */
size_t plait_blank_length(const char *text)
{
    if (strncmp(text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
        return strlen(NO_BREAK_SPACE);
    return *text && strchr(" \t\f\v", *text);
}

char *plait_skip_blanks(char *text)
{
    while (plait_blank_length(text))
        text += plait_blank_length(text);
    return text;
}

char *plait_trim(char *text)
{
    char *start = plait_skip_blanks(text), *end = start;
    for (char *next = start; *next; next = plait_skip_blanks(end))
        end = next + 1;
    *end = '\0';
    return start;
}

char *plait_lines_next(struct plait_lines *lines)
{
    while (*lines->rest) {
        char *line = lines->rest, *end = line + strcspn(line, "\r\n");
        lines->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        lines->number++;
        *end = '\0';
        /* Not only on the first line: files get joined with cat. */
        if (strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
            line += strlen(BYTE_ORDER_MARK);
        line = plait_trim(line);
        if (*line && *line != '#')
            return line;
    }
    return NULL;
}
