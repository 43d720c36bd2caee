#include "runtime/wire/message.h"

#include <endian.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct fields {
    uint32_t from, to, rank, number;
    uint64_t job;
};

_Static_assert(PLAIT_WIRE_HEADER + sizeof(struct fields) == PLAIT_MESSAGE_HEADER, "no padding");

void plait_message_encode(const struct plait_message *message,
                          unsigned char out[PLAIT_MESSAGE_HEADER])
{
    struct fields fields = {htole32(message->from), htole32(message->to), htole32(message->rank),
                            htole32(message->number), htole64(message->job)};
    plait_frame_put_header(message->type, sizeof fields + message->size, out);
    memcpy(out + PLAIT_WIRE_HEADER, &fields, sizeof fields);
}

enum plait_decoded plait_message_decode(const unsigned char *bytes, size_t count, size_t limit,
                                        struct plait_message *out, size_t *size)
{
    unsigned type;
    enum plait_decoded result =
        plait_frame_get_header(bytes, count, PLAIT_MESSAGE_TYPES, limit, &type, size);
    if (result != PLAIT_DECODED_FRAME)
        return result;
    if (*size < PLAIT_MESSAGE_HEADER)
        return PLAIT_DECODED_GARBAGE;
    struct fields fields;
    memcpy(&fields, bytes + PLAIT_WIRE_HEADER, sizeof fields);
    *out = (struct plait_message){
        .type = (enum plait_message_type)type,
        .from = (int32_t)le32toh(fields.from),
        .to = (int32_t)le32toh(fields.to),
        .rank = (int32_t)le32toh(fields.rank),
        .number = (int32_t)le32toh(fields.number),
        .job = le64toh(fields.job),
        .data = bytes + PLAIT_MESSAGE_HEADER,
        .size = *size - PLAIT_MESSAGE_HEADER,
    };
    return PLAIT_DECODED_FRAME;
}

static bool put_all(int socket, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            return false;
        done += count < 0 ? 0 : count;
    }
    return true;
}

bool plait_message_put(int socket, const struct plait_message *message)
{
    unsigned char header[PLAIT_MESSAGE_HEADER];
    plait_message_encode(message, header);
    return put_all(socket, header, sizeof header) && put_all(socket, message->data, message->size);
}

void *plait_message_get(int socket, struct plait_message *out)
{
    unsigned char *bytes = NULL;
    enum plait_decoded result = PLAIT_DECODED_PART;
    for (size_t count = 0, size = PLAIT_MESSAGE_HEADER; result == PLAIT_DECODED_PART;) {
        unsigned char *larger = realloc(bytes, size);
        if (!larger)
            break;
        bytes = larger;
        ssize_t more = TEMP_FAILURE_RETRY(recv(socket, bytes + count, size - count, MSG_WAITALL));
        if (more <= 0)
            break;
        count += more;
        result = plait_message_decode(bytes, count, PLAIT_MESSAGE_LIMIT, out, &size);
    }
    if (result == PLAIT_DECODED_FRAME)
        return bytes;
    free(bytes);
    return NULL;
}

struct plait_reader plait_message_read(const struct plait_message *message)
{
    return (struct plait_reader){.at = message->data, .left = message->size};
}

const char *plait_reader_word(struct plait_reader *reader)
{
    const char *word = reader->at;
    size_t length = reader->left ? strnlen(word, reader->left) : 0;
    reader->broken |= length == reader->left;
    if (reader->broken)
        return "";
    reader->at += length + 1;
    reader->left -= length + 1;
    return word;
}

int plait_reader_number(struct plait_reader *reader, int minimum, int maximum)
{
    const char *word = plait_reader_word(reader);
    char *end;
    long long value = strtoll(word, &end, 10);
    reader->broken |= end == word || *end || value < minimum || value > maximum;
    return reader->broken ? minimum : (int)value;
}

int plait_reader_count(struct plait_reader *reader)
{
    return plait_reader_number(reader, 0, (int)reader->left);
}
