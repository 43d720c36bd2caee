#include "transport/tcp/listen.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/error.h"
#include "transport/tcp/call.h"
#include "transport/tcp/keeper.h"

enum { LAST_PORT = 65535, SILENT_SECONDS = 30 };

static struct listener {
    int socket;
    struct plait_tcp_watch watch;
} listeners[PLAIT_INTERFACE_LIMIT];

int plait_tcp_socket(int version)
{
    int made =
        socket(version == 4 ? AF_INET : AF_INET6, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (made < 0)
        return -1;
    plait_tcp_set_option(made, IPPROTO_TCP, TCP_NODELAY, true);
    int sndbuf = (int)plait_param_number(PLAIT_PARAM_btl_tcp_sndbuf);
    int rcvbuf = (int)plait_param_number(PLAIT_PARAM_btl_tcp_rcvbuf);
    if (sndbuf)
        plait_tcp_set_option(made, SOL_SOCKET, SO_SNDBUF, sndbuf);
    if (rcvbuf)
        plait_tcp_set_option(made, SOL_SOCKET, SO_RCVBUF, rcvbuf);
    return made;
}

static void take_call(struct plait_tcp_watch *watch)
{
    int listener = plait_container_of(watch, struct listener, watch)->socket;
    int socket = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC), error = errno;
    if (socket >= 0) {
        plait_tcp_answer(socket);
    } else if ((error == EMFILE || error == ENFILE) && !plait_tcp_drop_stranger()) {
        plait_tcp.accept_error = error;
        plait_tcp_tell(NULL);
        return;
    }
    plait_tcp_keeper_watch(listener, EPOLLIN, watch);
}

/* The socket, or -1 and errno. Port 0 is replaced by the kernel's choice. */
static int listen_on(const struct plait_address *address, int *port)
{
    int socket = plait_tcp_socket(address->version);
    if (socket < 0)
        return -1;
    plait_tcp_set_option(socket, SOL_SOCKET, SO_REUSEADDR, *port != 0);
    /* Ranks speak first, so a caller that says nothing can wait in the kernel. */
    plait_tcp_set_option(socket, IPPROTO_TCP, TCP_DEFER_ACCEPT, SILENT_SECONDS);
    union {
        struct sockaddr any;
        struct sockaddr_in four; /* both versions have the port in one place */
        struct sockaddr_storage room;
    } name;
    socklen_t length = plait_address_to_socket(address, *port, &name.room);
    if (bind(socket, &name.any, length) != 0 || listen(socket, SOMAXCONN) != 0 ||
        getsockname(socket, &name.any, &length) != 0) {
        int error = errno;
        close(socket);
        errno = error;
        return -1;
    }
    *port = ntohs(name.four.sin_port);
    return socket;
}

/* In megabits a second; 0 if the interface does not say. */
static int speed_of(const char *interface)
{
    char path[64], text[16] = "";
    snprintf(path, sizeof path, "/sys/class/net/%.*s/speed", (int)strcspn(interface, ":"),
             interface);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    long speed = fgets(text, sizeof text, file) ? strtol(text, NULL, 10) : 0;
    fclose(file);
    return speed > 0 ? (int)speed : 0;
}

int plait_tcp_listen_at(const struct plait_interface *interface, int index, int *socket, int *port)
{
    int version = interface->address.version;
    int first = (int)plait_param_number(version == 4 ? PLAIT_PARAM_btl_tcp_port_min_v4
                                                     : PLAIT_PARAM_btl_tcp_port_min_v6);
    int count = (int)plait_param_number(version == 4 ? PLAIT_PARAM_btl_tcp_port_range_v4
                                                     : PLAIT_PARAM_btl_tcp_port_range_v6);
    count = !first ? 1 : count < LAST_PORT + 1 - first ? count : LAST_PORT + 1 - first;

    int tried = 0;
    do {
        *port = first + (index + tried) % count;
        *socket = listen_on(&interface->address, port);
    } while (*socket < 0 && (errno == EADDRINUSE || errno == EACCES) && ++tried < count);

    char text[PLAIT_ADDRESS_TEXT];
    int error = errno;
    plait_address_format(&interface->address, text);
    if (*socket < 0 && (error == EADDRNOTAVAIL || error == EAFNOSUPPORT))
        return PLAIT_OK; /* an IPv6 address that is still being checked, say */
    if (*socket < 0 && first && tried == count)
        return plait_fail(PLAIT_ERR_OTHER,
                          "no port from %d to %d is free on %s (%s); each rank of a host needs "
                          "one, so raise btl_tcp_port_range_v%d",
                          first, first + count - 1, text, interface->name, version);
    if (*socket < 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot listen on %s (%s): %s", text, interface->name,
                          strerror(error));
    return PLAIT_OK;
}

static int add_listener(const struct plait_interface *interface)
{
    int socket, port;
    int error = plait_tcp_listen_at(interface, plait_tcp.host->self.local_rank, &socket, &port);
    if (error || socket < 0)
        return error;
    int index = plait_tcp.address.count++;
    plait_tcp.address.ports[index] =
        (struct plait_tcp_port){interface->address, {(uint8_t)(port >> 8), (uint8_t)port}};
    plait_tcp.interfaces.members[plait_tcp.interfaces.count++] = *interface;
    plait_tcp.speeds[index] = speed_of(interface->name);
    listeners[index] = (struct listener){socket, {take_call}};
    if (!plait_tcp_keeper_watch(socket, EPOLLIN, &listeners[index].watch))
        return plait_fail(PLAIT_ERR_OTHER, "cannot wait for calls: %s", strerror(errno));
    return PLAIT_OK;
}

int plait_tcp_listen(void)
{
    uint8_t *secret = plait_tcp.address.secret;
    if (getrandom(secret, PLAIT_TCP_SECRET, 0) != PLAIT_TCP_SECRET)
        return plait_fail(PLAIT_ERR_OTHER, "cannot draw a secret for TCP: %s", strerror(errno));
    struct plait_interfaces chosen;
    int error = plait_interfaces_list(PLAIT_PARAM_btl_tcp_if_include,
                                      PLAIT_PARAM_btl_tcp_if_exclude, &chosen);
    for (int i = 0; !error && i < chosen.count; i++)
        error = add_listener(&chosen.members[i]);
    if (!error && !plait_tcp.address.count)
        return plait_fail(PLAIT_ERR_OTHER, "no address of %s is ready for use yet",
                          chosen.members[0].name);
    return error;
}

void plait_tcp_stop_listening(void)
{
    for (int i = 0; i < plait_tcp.address.count; i++)
        close(listeners[i].socket);
    plait_tcp.address.count = 0;
    plait_tcp.interfaces.count = 0;
}
