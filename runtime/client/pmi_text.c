#include "runtime/client/pmi_text.h"

#include <limits.h>
#include <stdint.h>
#include <string.h>

static const char digits[] = "0123456789abcdef";

bool plait_pmi_read_field(const char *line, const char *name, char *out, size_t room)
{
    size_t start = strlen(name) + 1;
    while (*line) {
        size_t length = strcspn(line, " ");
        if (length >= start && strncmp(line, name, start - 1) == 0 && line[start - 1] == '=') {
            if (length - start >= room)
                return false;
            memcpy(out, line + start, length - start);
            out[length - start] = '\0';
            return true;
        }
        line += length + (line[length] == ' ');
    }
    return false;
}

/* Each `take` moves the text past what it matched. */
static bool take(const char **text, const char *word)
{
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0)
        return false;
    *text += length;
    return true;
}

static bool take_number(const char **text, int *out)
{
    const char *first = *text;
    int64_t value = 0;
    for (; **text >= '0' && **text <= '9' && value <= INT_MAX; ++*text)
        value = 10 * value + (**text - '0');
    if (*text == first || value > INT_MAX)
        return false;
    *out = (int)value;
    return true;
}

bool plait_pmi_read_number(const char *line, const char *name, int *out)
{
    char field[16];
    const char *text = field;
    int value;
    if (!plait_pmi_read_field(line, name, field, sizeof field))
        return false;
    bool negative = take(&text, "-");
    if (!take_number(&text, &value) || *text)
        return false;
    *out = negative ? -value : value;
    return true;
}

bool plait_pmi_read_mapping(const char *text, int size, int *hosts)
{
    int placed = 0;
    if (!take(&text, "(vector"))
        return false;
    while (take(&text, ",(")) {
        int first, count, each;
        if (!take_number(&text, &first) || !take(&text, ",") || !take_number(&text, &count) ||
            !take(&text, ",") || !take_number(&text, &each) || !take(&text, ")"))
            return false;
        for (int64_t i = 0; i < (int64_t)count * each && placed < size; i++) {
            if (first + i / each >= size)
                return false;
            hosts[placed++] = first + (int)(i / each);
        }
    }
    if (strcmp(text, ")") != 0 || !placed)
        return false;
    for (int rank = placed; rank < size; rank++)
        hosts[rank] = hosts[rank - placed];
    return true;
}

void plait_pmi_write_part(const unsigned char *bytes, size_t size, bool more, char *out)
{
    for (size_t i = 0; i < size; i++) {
        *out++ = digits[bytes[i] >> 4];
        *out++ = digits[bytes[i] & 15];
    }
    *out++ = more ? '+' : '.';
    *out = '\0';
}

static int value_of(char digit)
{
    return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

bool plait_pmi_read_part(const char *text, unsigned char *bytes, size_t *size, bool *more)
{
    size_t length = strspn(text, digits);
    *more = length > 0 && strcmp(text + length, "+") == 0;
    if (length % 2 || length / 2 > *size || (!*more && strcmp(text + length, ".") != 0))
        return false;
    *size = length / 2;
    for (size_t i = 0; i < *size; i++)
        bytes[i] = (unsigned char)(16 * value_of(text[2 * i]) + value_of(text[2 * i + 1]));
    return true;
}
