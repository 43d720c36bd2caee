#include "runtime/tree/door.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/list.h"
#include "runtime/process/words.h"
#include "runtime/wire/identity.h"

enum { SPARE_CALLERS = 64 };

struct plait_door {
    struct plait_ticket ticket;
    struct event *listeners[PLAIT_INTERFACE_LIMIT];
    struct plait_list strangers, knockers; /* oldest first */
    int room;
    plait_door_admit *admit;
    void *state;
};

struct caller {
    struct plait_list list;
    struct plait_door *door;
    struct plait_cord *cord;
    bool knocked;
};

static struct plait_cord *forget(struct plait_list *link)
{
    struct caller *caller = plait_container_of(link, struct caller, list);
    struct plait_cord *cord = caller->cord;
    caller->door->room++;
    plait_list_remove(link);
    free(caller);
    return cord;
}

static void on_broken(void *caller, const char *why)
{
    (void)why;
    plait_cord_destroy(forget(&((struct caller *)caller)->list));
}

static void on_message(void *state, const struct plait_message *message)
{
    struct caller *caller = state;
    struct plait_door *door = caller->door;
    if (!plait_ticket_admits(
            &door->ticket, caller->knocked ? PLAIT_MESSAGE_CLAIM : PLAIT_MESSAGE_KNOCK, message)) {
        on_broken(caller, NULL);
    } else if (caller->knocked) {
        struct plait_reader name = {.at = (const char *)message->data + PLAIT_WIRE_SECRET,
                                    .left = message->size - PLAIT_WIRE_SECRET};
        door->admit(door->state, forget(&caller->list), message->from, plait_reader_word(&name));
    } else {
        caller->knocked = true;
        plait_list_remove(&caller->list);
        plait_list_append(&door->knockers, &caller->list);
        struct plait_message answer = plait_ticket_show(&door->ticket, PLAIT_MESSAGE_ANSWER);
        plait_cord_send(caller->cord, &answer);
    }
}

static void on_caller(evutil_socket_t listener, short what, void *state)
{
    (void)what;
    static const struct plait_cord_calls calls = {on_message, on_broken};
    struct plait_door *door = state;
    /* Silent callers hold a bounded number of descriptors, and cannot keep a daemon out. */
    if (door->room == 0)
        plait_cord_destroy(forget(plait_list_is_empty(&door->strangers) ? door->knockers.next
                                                                        : door->strangers.next));
    int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (socket < 0)
        return;
    struct caller *caller = plait_must(calloc(1, sizeof *caller));
    caller->door = door;
    caller->cord = plait_cord_create(event_get_base(door->listeners[0]), socket, &calls, caller);
    plait_list_append(&door->strangers, &caller->list);
    door->room--;
}

/* Reads "FIRST-LAST" or one port. No text gives port 0, for which the kernel chooses. */
static int read_port_range(enum plait_param param, long *first, long *last)
{
    const char *text = plait_param_text(param);
    char *end;
    *first = *last = strtol(text, &end, 10);
    if (*end == '-')
        *last = strtol(end + 1, &end, 10);
    if (*text && (*end || *first < 1 || *last < *first || *last > UINT16_MAX))
        return plait_param_reject(param, "give FIRST-LAST, with ports from 1 to 65535");
    return PLAIT_OK;
}

/* Returns a socket and sets `*port` to its port, or returns -1. */
static int listen_at(const struct plait_address *address, int *port)
{
    struct sockaddr_storage name;
    socklen_t size = plait_address_to_socket(address, *port, &name);
    int made = socket(name.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (made < 0)
        return -1;
    setsockopt(made, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(made, (struct sockaddr *)&name, size) != 0 || listen(made, SOMAXCONN) != 0 ||
        getsockname(made, (struct sockaddr *)&name, &size) != 0) {
        int cause = errno;
        close(made);
        errno = cause;
        return -1;
    }
    *port = ntohs(address->version == 4 ? ((struct sockaddr_in *)&name)->sin_port
                                        : ((struct sockaddr_in6 *)&name)->sin6_port);
    return made;
}

static int open_port(struct plait_door *door, struct event_base *loop,
                     const struct plait_address *address)
{
    enum plait_param range = address->version == 4 ? PLAIT_PARAM_oob_tcp_dynamic_ipv4_ports
                                                   : PLAIT_PARAM_oob_tcp_dynamic_ipv6_ports;
    long first, last;
    if (read_port_range(range, &first, &last))
        return PLAIT_ERR_ARG;
    int port = (int)first, socket;
    while ((socket = listen_at(address, &port)) < 0 && port < last)
        port++;
    char text[PLAIT_ADDRESS_TEXT];
    if (socket < 0 && first)
        return plait_fail(PLAIT_ERR_OTHER, "no port of %s (%s) is free: %s",
                          plait_param_row(range)->name, plait_param_text(range), strerror(errno));
    if (socket < 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot listen on %s: %s",
                          plait_address_format(address, text), strerror(errno));
    int index = door->ticket.count++;
    door->ticket.addresses[index] = *address;
    door->ticket.ports[index] = port;
    door->listeners[index] =
        plait_must(event_new(loop, socket, EV_READ | EV_PERSIST, on_caller, door));
    event_add(door->listeners[index], NULL);
    return PLAIT_OK;
}

struct plait_door *plait_door_create(struct event_base *loop, int expected, plait_door_admit *admit,
                                     void *state)
{
    struct plait_interfaces interfaces;
    struct plait_ticket ticket = {0};
    if (plait_interfaces_list(PLAIT_PARAM_oob_tcp_if_include, PLAIT_PARAM_oob_tcp_if_exclude,
                              &interfaces) ||
        plait_identity_random(ticket.secrets, sizeof ticket.secrets))
        return NULL;
    struct plait_door *door = plait_must(malloc(sizeof *door));
    *door = (struct plait_door){
        .ticket = ticket,
        .strangers = PLAIT_LIST_EMPTY(door->strangers),
        .knockers = PLAIT_LIST_EMPTY(door->knockers),
        .room = expected * interfaces.count + SPARE_CALLERS,
        .admit = admit,
        .state = state,
    };
    /* Loopback leads no other host here, so it serves only if there is nothing else. */
    bool isolated = plait_address_is_loopback(&interfaces.members[0].address);
    int error = PLAIT_OK;
    for (int i = 0; i < interfaces.count && error != PLAIT_ERR_ARG; i++)
        if (isolated || !plait_address_is_loopback(&interfaces.members[i].address))
            error = open_port(door, loop, &interfaces.members[i].address);
    if (door->ticket.count && error != PLAIT_ERR_ARG)
        return door;
    plait_door_destroy(door);
    return NULL;
}

void plait_door_destroy(struct plait_door *door)
{
    plait_list_each (link, &door->strangers)
        plait_cord_destroy(forget(link));
    plait_list_each (link, &door->knockers)
        plait_cord_destroy(forget(link));
    for (int i = 0; i < door->ticket.count; i++) {
        int socket = event_get_fd(door->listeners[i]);
        event_free(door->listeners[i]);
        close(socket);
    }
    free(door);
}

struct plait_ticket plait_door_ticket(const struct plait_door *door)
{
    return door->ticket;
}
