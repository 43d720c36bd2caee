/* Makes the data of a message that is a list of words. Zeroed, a writer is empty. */
#ifndef PLAIT_RUNTIME_TREE_WRITER_H
#define PLAIT_RUNTIME_TREE_WRITER_H

#include <hwloc.h>

#include "runtime/process/words.h"
#include "runtime/wire/message.h"

struct plait_writer {
    char *bytes; /* the caller frees it */
    size_t size, room;
};

void plait_writer_word(struct plait_writer *writer, const char *word);
void plait_writer_number(struct plait_writer *writer, long number);

/* A count, and that many words. */
void plait_writer_list(struct plait_writer *writer, char *const *words, size_t count);
void plait_reader_list(struct plait_reader *reader, struct plait_words *out);

/* A set of processors, or NULL. The reader's caller frees it. */
void plait_writer_cpuset(struct plait_writer *writer, hwloc_const_cpuset_t set);
hwloc_bitmap_t plait_reader_cpuset(struct plait_reader *reader);

#endif
