/* Hostfiles, rankfiles and app files: lines of words, with quotes and comments. */
#ifndef PLAIT_RUNTIME_PLACE_TEXTFILE_H
#define PLAIT_RUNTIME_PLACE_TEXTFILE_H

#include <stdbool.h>

enum { PLAIT_TEXTFILE_LIMIT = 128 << 20, PLAIT_TEXTFILE_LINE_LIMIT = 1 << 16 };

struct plait_textfile {
    const char *kind; /* "hostfile" */
    const char *path;
    bool may_be_empty;
    bool commands; /* # and = may be part of a word; else "a = b" is the one word "a=b" */
    /* Gets at least one word, then NULL. Its fault is given the file's name and the line. */
    int (*take)(char **words, int line, void *state);
    void *state;
};

int plait_textfile_read(const struct plait_textfile *file);

/* Puts the file's name and the line before the fault that was described last. */
int plait_textfile_blame(const char *path, int line);

/* What follows "KEY=" in `word`, or NULL. `keys` has a space between synonyms. */
const char *plait_setting_value(const char *word, const char *keys);

/* Whether the first `length` bytes of `text` are one of `words`, in any case; - and _ are alike. */
bool plait_is_among(const char *text, int length, const char *words);

/* Reads the digits at `*text` and moves past them. False if there are none, or more than nine. */
bool plait_scan_number(const char **text, int *out);

/* Reads a whole number from `minimum` to `maximum`; the fault names it as `what`. */
int plait_read_number(const char *what, const char *text, int minimum, int maximum, int *out);

#endif
