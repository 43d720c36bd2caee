#include "runtime/process/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *plait_must(void *allocated)
{
    if (!allocated) {
        fputs("mpirun: out of memory\n", stderr);
        _Exit(1);
    }
    return allocated;
}

char *plait_format(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return plait_must(length < 0 ? NULL : text);
}

void plait_words_insert(struct plait_words *words, size_t index, char *word)
{
    words->items = plait_must(reallocarray(words->items, words->count + 2, sizeof(char *)));
    memmove(words->items + index + 1, words->items + index,
            (words->count - index) * sizeof(char *));
    words->items[index] = word;
    words->items[++words->count] = NULL;
}

void plait_words_replace(struct plait_words *words, size_t index, char *word)
{
    free(words->items[index]);
    words->items[index] = word;
}

void plait_words_append(struct plait_words *words, const char *word)
{
    plait_words_insert(words, words->count, plait_must(strdup(word)));
}

void plait_words_clear(struct plait_words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct plait_words){0};
}

static size_t find(const struct plait_words *words, const char *name, size_t length)
{
    size_t i = 0;
    while (i < words->count &&
           (strncmp(words->items[i], name, length) != 0 || words->items[i][length] != '='))
        i++;
    return i;
}

const char *plait_words_get(const struct plait_words *words, const char *name)
{
    size_t i = find(words, name, strlen(name));
    return i < words->count ? words->items[i] + strlen(name) + 1 : NULL;
}

void plait_words_put(struct plait_words *words, char *assignment)
{
    size_t i = find(words, assignment, strcspn(assignment, "="));
    if (i < words->count)
        plait_words_replace(words, i, assignment);
    else
        plait_words_insert(words, i, assignment);
}
