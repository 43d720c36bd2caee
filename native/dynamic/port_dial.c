/* Calling a port: through its abstract socket on its own host, else on all its addresses at once.
 */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/error.h"
#include "dynamic/port_socket.h"
#include "runtime/client/client.h"
#include "transport/registry.h"
#include "transport/tcp/listen.h"

/* The step of a call's last word. */
enum { RINGING, GREETED, INVITED };

struct dial {
    struct plait_port_name name;
    bool is_local;
    int count;
    struct plait_port_call calls[PLAIT_INTERFACE_LIMIT];
    int64_t ring_until; /* or 0 */
    char reasons[400];
};

static void give_up(struct dial *dial, int index, const char *why)
{
    char text[PLAIT_ADDRESS_TEXT];
    if (dial->is_local)
        plait_add_reason(dial->reasons, sizeof dial->reasons, "on this host: %s", why);
    else
        plait_add_reason(dial->reasons, sizeof dial->reasons, "%s port %d: %s",
                         plait_address_format(&dial->name.tcp[index].address, text),
                         dial->name.tcp[index].number, why);
    plait_port_socket_close(dial->calls[index].socket);
    dial->calls[index].socket = -1;
}

static void ring(struct dial *dial, int index)
{
    union {
        struct sockaddr any;
        struct sockaddr_un local;
        struct sockaddr_storage network;
    } address;
    socklen_t length;
    int made;
    if (dial->is_local) {
        length = plait_port_name_to_socket(&dial->name, &address.local);
        made = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    } else {
        const struct plait_address *to = &dial->name.tcp[index].address;
        length = plait_address_to_socket(to, dial->name.tcp[index].number, &address.network);
        made = plait_tcp_socket(to->version);
    }
    dial->calls[index].socket = made;
    if (made < 0 || (connect(made, &address.any, length) != 0 && errno != EINPROGRESS))
        give_up(dial, index, strerror(errno));
    else
        plait_port_socket_keep_alive(made);
}

static void advance(struct dial *dial, int index, bool is_ready)
{
    struct plait_port_call *call = &dial->calls[index];
    if (call->last.step == GREETED) {
        if (!plait_port_call_hear(call, &dial->name))
            give_up(dial, index, "closed before this caller was accepted");
    } else if (is_ready) {
        /* If the connection has failed, this tells why. */
        if (!plait_port_call_speak(call, &dial->name))
            give_up(dial, index, strerror(errno));
    } else if (dial->ring_until && plait_clock_now() >= dial->ring_until) {
        give_up(dial, index, "no answer; check the firewall and btl_tcp_if_include");
    }
}

/* Sets `*socket` if it is this caller's turn. Says whether any call is still open. */
static bool await_turn(struct dial *dial, int *idle, int *socket)
{
    struct pollfd sockets[PLAIT_INTERFACE_LIMIT];
    bool is_open = false;
    for (int i = 0; i < dial->count; i++) {
        sockets[i] =
            (struct pollfd){.fd = dial->calls[i].socket,
                            .events = dial->calls[i].last.step == RINGING ? POLLOUT : POLLIN};
        is_open |= sockets[i].fd >= 0;
    }
    if (is_open)
        plait_port_socket_wait(sockets, dial->count, idle);
    for (int i = 0; i < dial->count && *socket < 0; i++) {
        struct plait_port_call *call = &dial->calls[i];
        if (call->socket >= 0)
            advance(dial, i, sockets[i].revents);
        if (call->socket < 0 || call->last.step != INVITED)
            continue;
        if (plait_port_call_speak(call, &dial->name))
            *socket = call->socket;
        else
            give_up(dial, i, strerror(errno));
        call->socket = -1;
    }
    return is_open;
}

int plait_port_dial(const char *port_name, int64_t deadline, int *socket)
{
    struct dial dial = {0};
    int error = plait_port_name_read(port_name, &dial.name);
    if (error)
        return error;
    dial.is_local = dial.name.host == plait_client_host();
    dial.count = dial.is_local ? 1 : dial.name.count;
    if (!dial.count)
        return plait_fail(PLAIT_ERR_PORT,
                          "the port is on another host, and has no network address; "
                          "check its owner's btl and btl_tcp_if_include");
    int64_t seconds = plait_param_number(PLAIT_PARAM_btl_tcp_connect_timeout);
    dial.ring_until = seconds ? plait_clock_now() + seconds * 1000000000 : 0;
    for (int i = 0; i < dial.count; i++)
        ring(&dial, i);

    *socket = -1;
    for (int idle = 0; *socket < 0 && !error;) {
        if (!await_turn(&dial, &idle, socket))
            error = plait_fail(PLAIT_ERR_PORT, "the port is closed, or its process has ended (%s)",
                               dial.reasons);
        else if (*socket < 0 && deadline && plait_clock_now() >= deadline)
            error = plait_fail(PLAIT_ERR_PORT,
                               "the port's owner did not accept in time; raise the info key "
                               "timeout, or without it the parameter mpi_connect_timeout");
    }
    for (int i = 0; i < dial.count; i++)
        plait_port_socket_close(dial.calls[i].socket);
    return error;
}
