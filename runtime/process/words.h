/* Allocation and lists of strings for mpirun, which cannot go on without memory: these end the
 * process when there is none, and the ranks end with it. */
#ifndef PLAIT_RUNTIME_PROCESS_WORDS_H
#define PLAIT_RUNTIME_PROCESS_WORDS_H

#include <stddef.h>

#include "base/compiler.h"

/* An argument list or an environment. It owns its strings. Zeroed, it is empty. */
struct plait_words {
    char **items; /* ends with NULL, once there is an item */
    size_t count;
};

/* Returns what an allocation gave, unless that is NULL. */
void *plait_must(void *allocated) __attribute__((returns_nonnull));

/* A new string, for the caller to free. */
char *plait_format(const char *format, ...) PLAIT_PRINTF(1, 2) __attribute__((returns_nonnull));

/* Both take over `word`. */
void plait_words_insert(struct plait_words *words, size_t index, char *word);
void plait_words_replace(struct plait_words *words, size_t index, char *word);

void plait_words_append(struct plait_words *words, const char *word);
void plait_words_clear(struct plait_words *words);

/* For lists of NAME=VALUE. `assignment` is taken over. */
const char *plait_words_get(const struct plait_words *words, const char *name);
void plait_words_put(struct plait_words *words, char *assignment);

#endif
