#include "runtime/tree/writer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
