/* A port's name says all that a caller needs: plait-HOST-KEY,ADDRESS:PORT,ADDRESS:PORT... */
#ifndef PLAIT_DYNAMIC_PORT_NAME_H
#define PLAIT_DYNAMIC_PORT_NAME_H

#include <sys/un.h>

#include "dynamic/connect.h"
#include "transport/tcp/address.h"

struct plait_port_name {
    uint64_t host;
    uint8_t key[PLAIT_TCP_SECRET];
    int count; /* of addresses, for callers on other hosts */
    struct {
        struct plait_address address;
        int number;
    } tcp[PLAIT_INTERFACE_LIMIT];
};

/* False if the addresses do not all fit. */
bool plait_port_name_write(const struct plait_port_name *name, char text[PLAIT_PORT_NAME_ROOM]);

/* White space may follow the name. */
int plait_port_name_read(const char *text, struct plait_port_name *name);

/* The abstract socket for callers on the port's host. It does not give the key away. */
socklen_t plait_port_name_to_socket(const struct plait_port_name *name, struct sockaddr_un *out);

/* The caller sends steps 1 and 3, the port 2. Each proves the key without showing it. */
struct plait_port_word {
    uint64_t step, nonces[2], proof;
};

/* Makes `word`, which is zeros or the other side's last, into the next. False without entropy. */
bool plait_port_word_advance(struct plait_port_word *word, const struct plait_port_name *name);

bool plait_port_word_follows(const struct plait_port_word *next, const struct plait_port_word *last,
                             const struct plait_port_name *name);

#endif
