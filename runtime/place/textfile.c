#include "runtime/place/textfile.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lines.h"
#include "runtime/process/words.h"

static bool ends_line(const char *text, bool commands)
{
    return !*text || *text == '#' || (!commands && strncmp(text, "//", 2) == 0);
}

/* Copies the word at `*text` to `word`, and moves to the next one. */
static int cut_word(char **text, bool commands, char *word)
{
    char *next = *text;
    while (*next && (commands || *next != '#')) {
        if (plait_blank_length(next)) {
            bool joined = next[-1] == '=';
            next = plait_skip_blanks(next);
            if (commands || !(joined || *next == '='))
                break;
        } else if (*next == '"' || *next == '\'') {
            char *close = strchr(next + 1, *next);
            if (!close)
                return plait_fail(PLAIT_ERR_ARG, "the quote in %.60s is not closed", next);
            word = mempcpy(word, next + 1, close - next - 1);
            next = close + 1;
        } else {
            *word++ = *next++;
        }
    }
    *word = '\0';
    *text = next;
    return PLAIT_OK;
}

static int take_line(const struct plait_textfile *file, char *line, int number)
{
    if (strlen(line) > PLAIT_TEXTFILE_LINE_LIMIT)
        return plait_fail(PLAIT_ERR_ARG, "it is longer than the limit of %d bytes",
                          PLAIT_TEXTFILE_LINE_LIMIT);
    struct plait_words words = {0};
    char *word = plait_must(strdup(line));
    int error = PLAIT_OK;
    do {
        error = cut_word(&line, file->commands, word);
        plait_words_append(&words, word);
    } while (!error && !ends_line(line, file->commands));
    if (!error)
        error = file->take(words.items, number, file->state);
    plait_words_clear(&words);
    free(word);
    return error;
}

static int take_lines(const struct plait_textfile *file, struct plait_lines lines)
{
    bool empty = true;
    for (char *line; (line = plait_lines_next(&lines));) {
        if (ends_line(line, false))
            continue;
        empty = false;
        if (take_line(file, line, lines.number))
            return plait_textfile_blame(file->path, lines.number);
    }
    if (empty && !file->may_be_empty)
        return plait_fail(PLAIT_ERR_ARG, "the %s %s is empty, or all comments", file->kind,
                          file->path);
    return PLAIT_OK;
}

int plait_textfile_read(const struct plait_textfile *file)
{
    char *text = NULL;
    size_t length = 0;
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    int cause =
        descriptor < 0 ? errno : plait_lines_load(descriptor, PLAIT_TEXTFILE_LIMIT, &text, &length);
    if (descriptor >= 0)
        close(descriptor);
    if (!text)
        return plait_fail(PLAIT_ERR_ARG, "cannot read the %s %s: %s", file->kind, file->path,
                          cause == EFBIG ? "it is larger than the limit of 128 MiB"
                                         : strerror(cause));
    int error = plait_lines_check(file->path, text, length);
    if (!error)
        error = take_lines(file, (struct plait_lines){.rest = text});
    free(text);
    return error;
}

int plait_textfile_blame(const char *path, int line)
{
    return plait_fail(PLAIT_ERR_ARG, "%s, line %d: %s", path, line, plait_error_text());
}

bool plait_is_among(const char *text, int length, const char *words)
{
    while (*words) {
        int size = (int)strcspn(words, " "), i = 0;
        while (i < length && i < size &&
               (text[i] == '_' ? '-' : tolower((unsigned char)text[i])) == words[i])
            i++;
        if (i == length && i == size)
            return true;
        words += size + (words[size] == ' ');
    }
    return false;
}

const char *plait_setting_value(const char *word, const char *keys)
{
    const char *equals = strchr(word, '=');
    return equals && plait_is_among(word, (int)(equals - word), keys) ? equals + 1 : NULL;
}

bool plait_scan_number(const char **text, int *out)
{
    size_t digits = strspn(*text, "0123456789");
    if (digits < 1 || digits > 9)
        return false;
    *out = (int)strtol(*text, NULL, 10);
    *text += digits;
    return true;
}

int plait_read_number(const char *what, const char *text, int minimum, int maximum, int *out)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value < minimum || value > maximum)
        return plait_fail(PLAIT_ERR_ARG, "%s is '%.100s'; it takes a number from %d to %d", what,
                          text, minimum, maximum);
    *out = (int)value;
    return PLAIT_OK;
}
