#include "dynamic/port_name.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/random.h>

#include "comm/argument.h"
#include "transport/tcp/wire.h"

enum { LAST_PORT = 65535 };

static const char prefix[] = "plait-";

bool plait_port_name_write(const struct plait_port_name *name, char text[PLAIT_PORT_NAME_ROOM])
{
    size_t room = PLAIT_PORT_NAME_ROOM;
    size_t used = (size_t)snprintf(text, room, "%s%016" PRIx64 "-", prefix, name->host);
    for (size_t i = 0; i < sizeof name->key; i++)
        used += (size_t)snprintf(text + used, room - used, "%02x", name->key[i]);
    for (int i = 0; i < name->count && used < room; i++) {
        char address[PLAIT_ADDRESS_TEXT];
        used += (size_t)snprintf(text + used, room - used, ",%s:%d",
                                 plait_address_format(&name->tcp[i].address, address),
                                 name->tcp[i].number);
    }
    return used < room;
}

static bool take_hex(const char **text, int digits, uint64_t *out)
{
    static const char hex[] = "0123456789abcdef";
    for (*out = 0; digits > 0; digits--, ++*text) {
        const char *digit = **text ? strchr(hex, **text) : NULL;
        if (!digit)
            return false;
        *out = *out << 4 | (uint64_t)(digit - hex);
    }
    return true;
}

static bool take_address(const char **text, struct plait_port_name *name)
{
    char piece[PLAIT_ADDRESS_TEXT + sizeof ":65535"] = "";
    size_t length = strspn(*text, "0123456789abcdef.:");
    if (length >= sizeof piece || name->count == PLAIT_INTERFACE_LIMIT)
        return false;
    memcpy(piece, *text, length);
    *text += length;
    char *colon = strrchr(piece, ':'), *end;
    if (!colon)
        return false;
    *colon = '\0';
    long number = strtol(colon + 1, &end, 10);
    if (*end || number < 1 || number > LAST_PORT)
        return false;
    name->tcp[name->count].number = (int)number;
    return plait_address_parse(piece, &name->tcp[name->count++].address);
}

static bool take_name(const char *text, struct plait_port_name *name)
{
    const char *start = text;
    if (strncmp(text, prefix, strlen(prefix)) != 0)
        return false;
    text += strlen(prefix);
    if (!take_hex(&text, 2 * sizeof name->host, &name->host) || *text++ != '-')
        return false;
    for (size_t i = 0; i < sizeof name->key; i++) {
        uint64_t byte;
        if (!take_hex(&text, 2, &byte))
            return false;
        name->key[i] = (uint8_t)byte;
    }
    while (*text == ',') {
        text++;
        if (!take_address(&text, name))
            return false;
    }
    return text - start < PLAIT_PORT_NAME_ROOM && !text[strspn(text, " \t\r\n")];
}

int plait_port_name_read(const char *text, struct plait_port_name *name)
{
    *name = (struct plait_port_name){0};
    if (!text)
        return plait_fail(PLAIT_ERR_PORT,
                          "port_name is NULL; it must be a name from MPI_Open_port");
    /* What is shown stops short of a key. */
    enum { SHOWN = 23 };
    if (!take_name(text, name))
        return plait_fail(PLAIT_ERR_PORT,
                          "port_name is \"%.*s%s\"; it must be the whole of a name from "
                          "MPI_Open_port",
                          SHOWN, text, strnlen(text, SHOWN + 1) > SHOWN ? "..." : "");
    return PLAIT_OK;
}

socklen_t plait_port_name_to_socket(const struct plait_port_name *name, struct sockaddr_un *out)
{
    *out = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(out->sun_path + 1, sizeof out->sun_path - 1, "plait-port-%016" PRIx64,
                          plait_tcp_hash(name->key, NULL, 0));
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static uint64_t proof_of(const struct plait_port_word *word, const struct plait_port_name *name)
{
    uint64_t words[] = {word->step, word->nonces[0], word->nonces[1]};
    return plait_tcp_hash(name->key, words, plait_countof(words));
}

bool plait_port_word_advance(struct plait_port_word *word, const struct plait_port_name *name)
{
    if (word->step < plait_countof(word->nonces) &&
        getrandom(&word->nonces[word->step], sizeof *word->nonces, 0) != sizeof *word->nonces)
        return false;
    word->step++;
    word->proof = proof_of(word, name);
    return true;
}

bool plait_port_word_follows(const struct plait_port_word *next, const struct plait_port_word *last,
                             const struct plait_port_name *name)
{
    for (size_t i = 0; i < last->step && i < plait_countof(last->nonces); i++)
        if (next->nonces[i] != last->nonces[i])
            return false;
    return next->step == last->step + 1 && next->proof == proof_of(next, name);
}
