#include "runtime/tree/ticket.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "config.h"
#include "runtime/wire/contact.h"

const char *plait_ticket_version(char text[PLAIT_VERSION_TEXT])
{
    snprintf(text, PLAIT_VERSION_TEXT, "%s/%d", PACKAGE_VERSION, PLAIT_WIRE_VERSION);
    return text;
}

void plait_ticket_format(const struct plait_ticket *ticket, char out[PLAIT_TICKET_TEXT])
{
    char text[PLAIT_VERSION_TEXT], *end = out + PLAIT_TICKET_TEXT;
    out += snprintf(out, end - out, "plait %s %d %d", plait_ticket_version(text), ticket->node,
                    ticket->patience);
    for (size_t i = 0; i < plait_countof(ticket->secrets); i++)
        out += snprintf(out, end - out, " %s", plait_secret_format(ticket->secrets[i], text));
    for (int i = 0; i < ticket->count; i++)
        out += snprintf(out, end - out, " %s %d", plait_address_format(&ticket->addresses[i], text),
                        ticket->ports[i]);
    snprintf(out, end - out, "\n");
}

int plait_ticket_parse(const char *text, struct plait_ticket *out)
{
    char words[PLAIT_TICKET_TEXT], version[PLAIT_VERSION_TEXT];
    struct plait_reader reader = {.at = words, .left = strnlen(text, sizeof words)};
    for (size_t i = 0; i < reader.left; i++)
        words[i] = (char)(text[i] == ' ' || text[i] == '\n' ? 0 : text[i]);
    reader.broken |= strcmp(plait_reader_word(&reader), "plait") != 0;
    const char *wanted = plait_reader_word(&reader);
    if (!reader.broken && strcmp(wanted, plait_ticket_version(version)) != 0)
        return plait_fail(PLAIT_ERR_OTHER,
                          "Plait is version %s here, but mpirun is version %.40s; use --prefix to "
                          "name an installation of the same version",
                          version, wanted);

    struct plait_ticket ticket = {.node = plait_reader_number(&reader, 0, INT_MAX)};
    ticket.patience = plait_reader_number(&reader, 1, INT_MAX);
    for (size_t i = 0; i < plait_countof(ticket.secrets); i++) {
        const char *rest = plait_secret_parse(plait_reader_word(&reader), ticket.secrets[i]);
        reader.broken |= !rest || *rest;
    }
    do {
        bool valid =
            plait_address_parse(plait_reader_word(&reader), &ticket.addresses[ticket.count]);
        reader.broken |= !valid;
        ticket.ports[ticket.count++] = plait_reader_number(&reader, 1, UINT16_MAX);
    } while (reader.left && !reader.broken && ticket.count < PLAIT_INTERFACE_LIMIT);
    if (reader.broken || reader.left)
        return plait_fail(PLAIT_ERR_OTHER,
                          "the daemon got no ticket on its standard input; only "
                          "mpirun starts it, through an agent that passes input on");
    *out = ticket;
    return PLAIT_OK;
}

struct plait_message plait_ticket_show(const struct plait_ticket *ticket,
                                       enum plait_message_type type)
{
    return (struct plait_message){
        .type = type, .data = ticket->secrets[type], .size = PLAIT_WIRE_SECRET};
}

bool plait_ticket_admits(const struct plait_ticket *ticket, enum plait_message_type type,
                         const struct plait_message *message)
{
    return message->type == type && message->size >= PLAIT_WIRE_SECRET &&
           plait_secret_equal(ticket->secrets[type], message->data);
}
