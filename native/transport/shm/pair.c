#include "transport/shm/pair.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/error.h"

enum { EVENTS = 16, MOST_STRANGERS = 64, INBOX_ROOM = 4096, LARGEST_RING = 1 << 30 };

struct address {
    uint64_t name[2], secret[2];
    uint64_t ring_size;
};

struct hello {
    uint64_t secret[2];
    struct plait_name name;
    uint64_t pairing;
};

/* A connection to the door that no pair has claimed yet. */
struct caller {
    int socket;
    bool has_spoken;
    struct hello hello;
    struct caller *older;
};

/* A byte that carries a descriptor. */
struct parcel {
    struct msghdr message;
    struct iovec part;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    char byte;
};

static struct {
    int socket, epoll;
    struct plait_name self;
    struct address address;
    struct caller *callers;
} door = {.socket = -1, .epoll = -1};

static int refuse(const char *action)
{
    return plait_fail(PLAIT_ERR_OTHER, "cannot %s to share memory with another job: %s%s", action,
                      strerror(errno), errno == EMFILE ? "; raise ulimit -n" : "");
}

static int report_gone(void)
{
    return plait_fail(PLAIT_ERR_PROC_ABORTED, "a process ended while it was being connected");
}

/* ---- The door ---- */

static int make_socket(const struct address *address, struct sockaddr_un *name, socklen_t *length)
{
    *name = (struct sockaddr_un){.sun_family = AF_UNIX};
    memcpy(name->sun_path + 1, address->name, sizeof address->name);
    *length = offsetof(struct sockaddr_un, sun_path) + 1 + sizeof address->name;
    return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static int set_up_door(const struct plait_transport_host *host, size_t ring_size)
{
    if (getrandom(&door.address, sizeof door.address, 0) != sizeof door.address)
        return refuse("draw a secret");
    door.address.ring_size = ring_size;
    door.self = host->self.name;
    /* Tools print the name, so it is made of letters. */
    for (size_t i = 0; i < plait_countof(door.address.name); i++)
        door.address.name[i] = (door.address.name[i] & UINT64_C(0x0f0f0f0f0f0f0f0f)) +
                               UINT64_C(0x0101010101010101) * 'a';
    struct sockaddr_un name;
    socklen_t length;
    door.socket = make_socket(&door.address, &name, &length);
    if (door.socket < 0 || bind(door.socket, (struct sockaddr *)&name, length) != 0 ||
        listen(door.socket, SOMAXCONN) != 0)
        return refuse("open a socket");
    door.epoll = epoll_create1(EPOLL_CLOEXEC);
    return host->watch(door.epoll);
}

int plait_shm_door_open(const struct plait_transport_host *host, size_t ring_size,
                        const void **address, size_t *size)
{
    int error = door.socket < 0 ? set_up_door(host, ring_size) : PLAIT_OK;
    if (error)
        plait_shm_door_close();
    *address = &door.address;
    *size = sizeof door.address;
    return error;
}

/* Gives the caller's socket. */
static int take_out(struct caller **place)
{
    struct caller *caller = *place;
    int socket = caller->socket;
    *place = caller->older;
    free(caller);
    return socket;
}

void plait_shm_door_close(void)
{
    while (door.callers)
        close(take_out(&door.callers));
    if (door.socket >= 0)
        close(door.socket);
    if (door.epoll >= 0)
        close(door.epoll);
    door.socket = door.epoll = -1;
}

/* False if the caller is of no use. */
static bool hear(struct caller *caller)
{
    if (caller->has_spoken)
        return poll(&(struct pollfd){.fd = caller->socket, .events = POLLIN}, 1, 0) <= 0;
    ssize_t got = recv(caller->socket, &caller->hello, sizeof caller->hello, 0);
    if (got < 0)
        return errno == EAGAIN;
    caller->has_spoken = true;
    return got == sizeof caller->hello && !((caller->hello.secret[0] ^ door.address.secret[0]) |
                                            (caller->hello.secret[1] ^ door.address.secret[1]));
}

static void sift_callers(void)
{
    int strangers = 0;
    for (struct caller **place = &door.callers; *place;) {
        if (!hear(*place) || (!(*place)->has_spoken && ++strangers > MOST_STRANGERS))
            close(take_out(place));
        else
            place = &(*place)->older;
    }
}

static bool claim_call(struct plait_shm_pair *pair)
{
    for (struct caller **place = &door.callers; *place; place = &(*place)->older) {
        const struct caller *caller = *place;
        if (caller->has_spoken && plait_name_equal(caller->hello.name, pair->name) &&
            caller->hello.pairing == pair->pairing) {
            pair->socket = take_out(place);
            return true;
        }
    }
    return false;
}

/* False with errno, which is EAGAIN if there is no such call. */
static bool find_call(struct plait_shm_pair *pair)
{
    for (sift_callers(); !claim_call(pair); sift_callers()) {
        struct caller *caller = calloc(1, sizeof *caller);
        if (!caller)
            return false;
        caller->socket = accept4(door.socket, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (caller->socket < 0) {
            free(caller);
            return false;
        }
        caller->older = door.callers;
        door.callers = caller;
    }
    return true;
}

/* ---- Meeting ---- */

int plait_shm_pair_start(struct plait_shm_pair *pair, const struct plait_side *peer)
{
    struct address address = {0};
    if (peer->address_size == sizeof address)
        memcpy(&address, peer->address, sizeof address);
    *pair = (struct plait_shm_pair){.name = peer->place.name,
                                    .pairing = peer->pairing,
                                    .socket = -1,
                                    .calls = door.self.job < peer->place.name.job,
                                    .other_ring_size = address.ring_size};
    if (!address.ring_size || address.ring_size > LARGEST_RING || address.ring_size % INBOX_ROOM)
        return plait_fail(PLAIT_ERR_OTHER, "a process describes its shared memory in an unknown "
                                           "form; use one version of Plait for all jobs");
    if (!pair->calls)
        return PLAIT_OK;
    struct sockaddr_un name;
    socklen_t length;
    struct hello hello = {{address.secret[0], address.secret[1]}, door.self, pair->pairing};
    pair->socket = make_socket(&address, &name, &length);
    if (pair->socket < 0)
        return refuse("open a socket");
    if (connect(pair->socket, (struct sockaddr *)&name, length) == 0 &&
        send(pair->socket, &hello, sizeof hello, MSG_NOSIGNAL) == sizeof hello)
        return PLAIT_OK;
    int error = errno == ECONNREFUSED || errno == EPIPE ? report_gone() : refuse("make a call");
    close(pair->socket);
    return error;
}

static size_t half_size(size_t ring_size)
{
    return INBOX_ROOM + sizeof(struct plait_shm_link) + ring_size;
}

static struct plait_shm_half half_at(char *memory)
{
    return (struct plait_shm_half){(void *)memory, (void *)(memory + INBOX_ROOM)};
}

/* The caller's half comes first. */
static int map(struct plait_shm_pair *pair, int file)
{
    char *memory = mmap(NULL, pair->size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        return refuse("map a file");
    pair->memory = memory;
    pair->own = half_at(memory + (pair->calls ? 0 : half_size(pair->other_ring_size)));
    pair->other = half_at(memory + (pair->calls ? half_size(door.address.ring_size) : 0));
    atomic_store(&pair->own.link->polled, true); /* there is nowhere to knock */
    return PLAIT_OK;
}

static struct cmsghdr *wrap(struct parcel *parcel)
{
    *parcel = (struct parcel){.part = {&parcel->byte, 1},
                              .message = {.msg_iov = &parcel->part,
                                          .msg_iovlen = 1,
                                          .msg_control = parcel->control,
                                          .msg_controllen = sizeof parcel->control}};
    return CMSG_FIRSTHDR(&parcel->message);
}

static int give_file(struct plait_shm_pair *pair)
{
    int file = memfd_create("plait-pair", MFD_CLOEXEC);
    if (file < 0)
        return refuse("make a file");
    struct parcel parcel;
    struct cmsghdr *header = wrap(&parcel);
    header->cmsg_len = CMSG_LEN(sizeof file);
    header->cmsg_level = SOL_SOCKET;
    header->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(header), &file, sizeof file);
    int error = plait_shm_extend(file, pair->size);
    if (!error && sendmsg(pair->socket, &parcel.message, MSG_NOSIGNAL) == 1)
        error = map(pair, file);
    else if (!error && errno != ETOOMANYREFS) /* which lasts until others have taken theirs */
        error = report_gone();
    close(file);
    return error;
}

static int take_file(struct plait_shm_pair *pair)
{
    struct parcel parcel;
    const struct cmsghdr *header = wrap(&parcel);
    ssize_t got = recvmsg(pair->socket, &parcel.message, MSG_CMSG_CLOEXEC);
    if (got <= 0)
        return got < 0 && errno == EAGAIN ? PLAIT_OK : report_gone();
    if (header->cmsg_type != SCM_RIGHTS) {
        errno = EMFILE;
        return refuse("take a file");
    }
    int file;
    memcpy(&file, CMSG_DATA(header), sizeof file);
    int error = map(pair, file);
    close(file);
    return error;
}

int plait_shm_pair_meet(struct plait_shm_pair *pair)
{
    if (pair->socket < 0 && !find_call(pair))
        return errno == EAGAIN ? report_gone() : refuse("answer a call");
    struct epoll_event event = {.events = EPOLLIN, .data.ptr = pair};
    if (!pair->watched && epoll_ctl(door.epoll, EPOLL_CTL_ADD, pair->socket, &event) != 0)
        return refuse("watch a socket");
    pair->watched = true;
    pair->size = half_size(door.address.ring_size) + half_size(pair->other_ring_size);
    return pair->calls ? take_file(pair) : give_file(pair);
}

/* ---- Living together, and parting ---- */

static void hang_up(struct plait_shm_pair *pair)
{
    if (pair->socket < 0)
        return;
    /* A forked child may have the socket too. */
    epoll_ctl(door.epoll, EPOLL_CTL_DEL, pair->socket, NULL);
    shutdown(pair->socket, SHUT_RDWR);
    close(pair->socket);
    pair->socket = -1;
}

void plait_shm_pair_stop(struct plait_shm_pair *pair)
{
    if (pair->memory) {
        atomic_store(&pair->own.inbox->has_left, true);
        munmap(pair->memory, pair->size);
    } else if (pair->socket < 0) {
        find_call(pair);
    }
    hang_up(pair);
}

void plait_shm_pair_ring(struct plait_shm_pair *pair)
{
    if (atomic_exchange(&pair->other.inbox->asleep, false) && pair->socket >= 0)
        send(pair->socket, "", 1, MSG_NOSIGNAL);
}

bool plait_shm_pairs_listen(void (*ended)(struct plait_shm_pair *pair))
{
    struct epoll_event events[EVENTS];
    int count = epoll_wait(door.epoll, events, EVENTS, 0);
    bool some_ended = false;
    for (int i = 0; i < count; i++) {
        struct plait_shm_pair *pair = events[i].data.ptr;
        if (!pair->memory)
            continue;
        if (!(events[i].events & (EPOLLHUP | EPOLLERR))) {
            recv(pair->socket, &(char){0}, 1, 0);
            continue;
        }
        hang_up(pair);
        ended(pair);
        some_ended = true;
    }
    return some_ended;
}
