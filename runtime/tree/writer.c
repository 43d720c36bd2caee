#include "runtime/tree/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROCESSOR = 1 << 20 };

void plait_writer_word(struct plait_writer *writer, const char *word)
{
    size_t size = strlen(word) + 1;
    if (writer->size + size > writer->room) {
        writer->room = 2 * (writer->size + size);
        writer->bytes = plait_must(realloc(writer->bytes, writer->room));
    }
    memcpy(writer->bytes + writer->size, word, size);
    writer->size += size;
}

void plait_writer_number(struct plait_writer *writer, long number)
{
    char text[24];
    snprintf(text, sizeof text, "%ld", number);
    plait_writer_word(writer, text);
}

void plait_writer_list(struct plait_writer *writer, char *const *words, size_t count)
{
    plait_writer_number(writer, (long)count);
    for (size_t i = 0; i < count; i++)
        plait_writer_word(writer, words[i]);
}

void plait_reader_list(struct plait_reader *reader, struct plait_words *out)
{
    for (int left = plait_reader_count(reader); left > 0 && !reader->broken; left--)
        plait_words_append(out, plait_reader_word(reader));
}

void plait_writer_cpuset(struct plait_writer *writer, hwloc_const_cpuset_t set)
{
    plait_writer_number(writer, set ? hwloc_bitmap_weight(set) : 0);
    for (int i = -1; set && (i = hwloc_bitmap_next(set, i)) >= 0;)
        plait_writer_number(writer, i);
}

hwloc_bitmap_t plait_reader_cpuset(struct plait_reader *reader)
{
    int count = plait_reader_count(reader);
    hwloc_bitmap_t set = count ? plait_must(hwloc_bitmap_alloc()) : NULL;
    for (; count > 0; count--)
        hwloc_bitmap_set(set, plait_reader_number(reader, 0, MAX_PROCESSOR));
    return set;
}
