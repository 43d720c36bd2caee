/* What a new daemon needs to reach its parent: one line on its standard input, because a command
 * line can be read by other users.
 *
 * The daemon tries all the addresses at once, and some may lead to strangers. So it first sends
 * only the knock, and gives the claim, which admits it, to the first that knows the answer. */
#ifndef PLAIT_RUNTIME_TREE_TICKET_H
#define PLAIT_RUNTIME_TREE_TICKET_H

#include "base/interface.h"
#include "runtime/wire/message.h"

enum { PLAIT_TICKET_TEXT = 2048, PLAIT_VERSION_TEXT = 64 };

struct plait_ticket {
    int node;     /* 0 if several daemons share the ticket, and are known by their hosts' names */
    int patience; /* seconds to try for */
    unsigned char secrets[3][PLAIT_WIRE_SECRET]; /* by message type: knock, answer, claim */
    int count;
    struct plait_address addresses[PLAIT_INTERFACE_LIMIT];
    int ports[PLAIT_INTERFACE_LIMIT];
};

/* Returns `text`. */
const char *plait_ticket_version(char text[PLAIT_VERSION_TEXT]);

/* "plait VERSION NODE PATIENCE SECRET SECRET SECRET ADDRESS PORT...\n". The first two words keep
 * their form in every version. */
void plait_ticket_format(const struct plait_ticket *ticket, char out[PLAIT_TICKET_TEXT]);
int plait_ticket_parse(const char *text, struct plait_ticket *out);

/* The message of that type, and whether one is of that type and starts with its secret. */
struct plait_message plait_ticket_show(const struct plait_ticket *ticket,
                                       enum plait_message_type type);
bool plait_ticket_admits(const struct plait_ticket *ticket, enum plait_message_type type,
                         const struct plait_message *message);

#endif
