/* Text files that people edit, read line by line. CRLF, a byte order mark, no-break spaces and a
 * missing last newline make no difference. */
#ifndef PLAIT_BASE_LINES_H
#define PLAIT_BASE_LINES_H

#include <stddef.h>

struct plait_lines {
    char *rest; /* the text that is still to be read, which is overwritten */
    int number; /* of the line that was given last; starts at 0 */
};

/* Reads a file or pipe to its end, and adds a NUL. The caller frees `*text`. Returns 0 or an errno
 * value: EFBIG past `limit` bytes. */
int plait_lines_load(int file, size_t limit, char **text, size_t *length);

/* Refuses text that has NUL bytes. */
int plait_lines_check(const char *path, const char *text, size_t length);

/* The next line that is neither blank nor a comment, trimmed; NULL at the end. */
char *plait_lines_next(struct plait_lines *lines);

/* The length of the blank at `text`, or 0. */
size_t plait_blank_length(const char *text);
char *plait_skip_blanks(char *text);
char *plait_trim(char *text);

#endif
