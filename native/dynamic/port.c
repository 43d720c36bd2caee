/* Ports, as their owner sees them. Nothing runs between accepts: callers wait in the kernel. */
#include <errno.h>
#include <sys/random.h>

#include "base/clock.h"
#include "comm/argument.h"
#include "dynamic/port_socket.h"
#include "p2p/selection.h"
#include "runtime/client/client.h"
#include "transport/tcp/listen.h"

enum {
    LISTENER_LIMIT = 1 + PLAIT_INTERFACE_LIMIT,
    CALL_LIMIT = 64,
    PATIENCE_NS = 1000000000, /* with a caller whose turn has come, before the next gets one too */
};

/* How far a call has come: the step of its last word. */
enum { STRANGER, WAITING, INVITED, READY };

struct port {
    struct plait_list link;
    struct plait_port_name name;
    int users; /* the program, until it closes the port, and each accept */
    int listener_count, listeners[LISTENER_LIMIT];
    int call_count;
    struct plait_port_call calls[CALL_LIMIT]; /* the oldest first */
    int64_t invited_at;
};

static struct plait_list ports = PLAIT_LIST_EMPTY(ports);

/* ---- Opening and closing ---- */

static void release(struct port *port)
{
    if (--port->users == 0)
        free(port);
}

static void close_port(struct port *port)
{
    while (port->listener_count)
        plait_port_socket_close(port->listeners[--port->listener_count]);
    while (port->call_count)
        plait_port_socket_close(port->calls[--port->call_count].socket);
    plait_list_remove(&port->link);
    release(port);
}

static int listen_here(struct port *port)
{
    struct sockaddr_un address;
    if (getrandom(port->name.key, sizeof port->name.key, 0) != sizeof port->name.key)
        return plait_fail(PLAIT_ERR_OTHER, "cannot draw a key for a port: %s", strerror(errno));
    socklen_t length = plait_port_name_to_socket(&port->name, &address);
    int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    port->listeners[port->listener_count++] = listener;
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) != 0 ||
        listen(listener, SOMAXCONN) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot open a port: %s", strerror(errno));
    return PLAIT_OK;
}

/* On as many addresses as the name has room for. */
static int listen_abroad(struct port *port)
{
    struct plait_port_name *name = &port->name;
    struct plait_interfaces chosen;
    int error = plait_interfaces_list(PLAIT_PARAM_btl_tcp_if_include,
                                      PLAIT_PARAM_btl_tcp_if_exclude, &chosen);
    /* A host without a network can still serve its own programs. */
    if (error && !*plait_param_text(PLAIT_PARAM_btl_tcp_if_include))
        return PLAIT_OK;
    for (int i = 0; !error && i < chosen.count; i++) {
        int listener = -1;
        if (!plait_address_is_loopback(&chosen.members[i].address))
            error = plait_tcp_listen_at(&chosen.members[i], 0, &listener,
                                        &name->tcp[name->count].number);
        if (listener < 0)
            continue;
        name->tcp[name->count++].address = chosen.members[i].address;
        if (plait_port_name_write(name, (char[PLAIT_PORT_NAME_ROOM]){0})) {
            port->listeners[port->listener_count++] = listener;
        } else {
            name->count--;
            plait_port_socket_close(listener);
        }
    }
    return error;
}

static int check_running(void)
{
    if (plait_phase != PLAIT_PHASE_RUNNING)
        return plait_fail(PLAIT_ERR_OTHER, "MPI is not running; call MPI_Init first");
    return PLAIT_OK;
}

static int open_port(bool abroad, char *port_name)
{
    struct port *port = plait_allocate(1, sizeof *port, "a port");
    if (!port)
        return PLAIT_ERR_NO_MEM;
    port->users = 1;
    port->name.host = plait_client_host();
    plait_list_append(&ports, &port->link);
    int error = listen_here(port);
    if (!error && abroad)
        error = listen_abroad(port);
    if (error)
        close_port(port);
    else
        plait_port_name_write(&port->name, port_name);
    return error;
}

int plait_port_open(struct plait_info *info, char *port_name)
{
    (void)info;
    int error = check_running();
    return error ? error : open_port(plait_selection_allows("tcp"), port_name);
}

int plait_port_open_here(char *port_name)
{
    return open_port(false, port_name);
}

static int find(const char *port_name, struct port **out)
{
    struct plait_port_name name;
    int error = plait_port_name_read(port_name, &name);
    if (error)
        return error;
    plait_list_each (link, &ports) {
        *out = plait_container_of(link, struct port, link);
        if (memcmp((*out)->name.key, name.key, sizeof name.key) == 0)
            return PLAIT_OK;
    }
    return plait_fail(PLAIT_ERR_PORT, "port_name is no open port of this process; only the process "
                                      "that called MPI_Open_port can accept on it or close it");
}

int plait_port_close(const char *port_name)
{
    struct port *port;
    int error = find(port_name, &port);
    if (!error)
        close_port(port);
    return error;
}

void plait_ports_stop(void)
{
    plait_list_each (link, &ports)
        close_port(plait_container_of(link, struct port, link));
}

/* ---- Answering ---- */

/* The index of the oldest call at that step, or -1. */
static int oldest(const struct port *port, uint64_t step)
{
    for (int i = 0; i < port->call_count; i++)
        if (port->calls[i].last.step == step)
            return i;
    return -1;
}

static int take_out(struct port *port, int index)
{
    int socket = port->calls[index].socket;
    memmove(&port->calls[index], &port->calls[index + 1],
            (size_t)(--port->call_count - index) * sizeof *port->calls);
    return socket;
}

static bool drop_oldest(struct port *port, uint64_t step)
{
    int index = oldest(port, step);
    if (index >= 0)
        plait_port_socket_close(take_out(port, index));
    return index >= 0;
}

static int pick_up(struct port *port, int listener)
{
    int socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket < 0 && (errno == EMFILE || errno == ENFILE) && !drop_oldest(port, STRANGER))
        return plait_fail(PLAIT_ERR_OTHER, "cannot answer a call: too many open files; raise "
                                           "ulimit -n");
    if (socket < 0)
        return PLAIT_OK;
    if (port->call_count == CALL_LIMIT && !drop_oldest(port, STRANGER))
        plait_port_socket_close(take_out(port, 0));
    plait_port_socket_keep_alive(socket);
    port->calls[port->call_count++] = (struct plait_port_call){.socket = socket};
    return PLAIT_OK;
}

static bool is_due_to_speak(const struct plait_port_call *call)
{
    return call->last.step == STRANGER || call->last.step == INVITED;
}

/* A caller that has been invited can no longer give up, so they are invited one at a time. */
static int advance(struct port *port, int64_t now)
{
    int error = PLAIT_OK;
    for (int i = 0; i < port->listener_count && !error && oldest(port, WAITING) < 0; i++)
        error = pick_up(port, port->listeners[i]);
    for (int i = port->call_count - 1; i >= 0; i--)
        if (is_due_to_speak(&port->calls[i]) && !plait_port_call_hear(&port->calls[i], &port->name))
            plait_port_socket_close(take_out(port, i));
    for (int next; (next = oldest(port, WAITING)) >= 0 && oldest(port, READY) < 0 &&
                   (oldest(port, INVITED) < 0 || now - port->invited_at >= PATIENCE_NS);) {
        if (plait_port_call_speak(&port->calls[next], &port->name))
            port->invited_at = now;
        else
            plait_port_socket_close(take_out(port, next));
    }
    return error;
}

static void await_callers(const struct port *port, const struct plait_vigil *vigil, int *idle)
{
    struct pollfd sockets[1 + LISTENER_LIMIT + CALL_LIMIT];
    int count = 0;
    sockets[count++] = (struct pollfd){.fd = vigil ? vigil->descriptor : -1, .events = POLLIN};
    for (int i = 0; i < port->listener_count && oldest(port, WAITING) < 0; i++)
        sockets[count++] = (struct pollfd){.fd = port->listeners[i], .events = POLLIN};
    for (int i = 0; i < port->call_count; i++)
        if (is_due_to_speak(&port->calls[i]))
            sockets[count++] = (struct pollfd){.fd = port->calls[i].socket, .events = POLLIN};
    plait_port_socket_wait(sockets, count, idle);
}

static int await_ready(struct port *port, int64_t deadline, const struct plait_vigil *vigil)
{
    for (int idle = 0;; await_callers(port, vigil, &idle)) {
        int error = vigil ? vigil->check(vigil->state) : PLAIT_OK;
        if (error)
            return error;
        if (!port->listener_count)
            return plait_fail(PLAIT_ERR_PORT, "the port was closed while this call waited on it");
        int64_t now = plait_clock_now();
        error = advance(port, now);
        if (error || oldest(port, READY) >= 0)
            return error;
        bool is_answer_due = oldest(port, INVITED) >= 0 && now - port->invited_at < PATIENCE_NS;
        if (deadline && now >= deadline && !is_answer_due)
            return plait_fail(PLAIT_ERR_PORT, "nobody connected within the info key timeout");
    }
}

int plait_port_answer(const char *port_name, int64_t deadline, const struct plait_vigil *vigil,
                      int *socket)
{
    struct port *port;
    int error = find(port_name, &port);
    if (error)
        return error;
    port->users++;
    error = await_ready(port, deadline, vigil);
    if (!error)
        *socket = take_out(port, oldest(port, READY));
    release(port);
    return error;
}
