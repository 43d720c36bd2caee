#include "transport/tcp/call.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>

#include "base/clock.h"
#include "transport/tcp/keeper.h"
#include "transport/tcp/listen.h"

#define SPARE_DELAY (PLAIT_TCP_SECOND / 4)
#define RETRY_DELAY PLAIT_TCP_SECOND
/* A guest that refuses may have ended well, after a call of its own that is still being taken. */
#define GUEST_GRACE (PLAIT_TCP_SECOND / 2)

enum { MOST_STRANGERS = 64 };

/* A route's outcome is one of these, or the errno with which it failed. */
enum { UNTRIED = 0, RINGING = -1, CONNECTED = -2, ANSWERED = -3, WRONG_NUMBER = -4 };

struct call {
    struct plait_tcp_watch watch;
    int socket;
    struct plait_tcp_dial *dial; /* NULL if the other side called */
    int route;
    struct plait_tcp_greeting last, next;
    size_t received; /* of `next` */
    int64_t started;
    struct plait_list in_calls;
};

static struct plait_list calls = PLAIT_LIST_EMPTY(calls), dials = PLAIT_LIST_EMPTY(dials);

static struct call *call_at(struct plait_list *member)
{
    return plait_container_of(member, struct call, in_calls);
}

static const uint8_t *secret_of(const struct call *call)
{
    return call->dial ? call->dial->secret : plait_tcp.address.secret;
}

/* Never the same twice, and not to be foreseen without this rank's secret. */
static uint64_t new_nonce(void)
{
    static uint64_t count;
    count++;
    return plait_tcp_hash(plait_tcp.address.secret, &count, 1);
}

static void note(struct call *call, int outcome)
{
    if (call->dial)
        call->dial->outcomes[call->route] = outcome;
}

static void forget(struct call *call)
{
    plait_list_remove(&call->in_calls);
    free(call);
}

/* Once the peer has answered, hanging up only means that another connection serves the link. */
static void hang_up(struct call *call, int outcome)
{
    note(call, call->last.step >= 2 ? ANSWERED : outcome);
    plait_tcp_keeper_close(call->socket);
    forget(call);
}

/* A new connection has room for a greeting. */
static bool greet(struct call *call)
{
    call->last.step++;
    call->last.proof = plait_tcp_proof(&call->last, secret_of(call));
    return send(call->socket, &call->last, sizeof call->last, MSG_NOSIGNAL) == sizeof call->last;
}

static bool is_lower(struct plait_name a, struct plait_name b)
{
    return a.job != b.job ? a.job < b.job : a.rank < b.rank;
}

/* Makes a lane of the call, with the number that this rank gives it or has been given. */
static void conclude(struct call *call, bool choosing)
{
    struct plait_name peer = call->dial ? call->last.callee : call->last.caller;
    struct plait_tcp_link *link = peer.job == plait_tcp.host->self.name.job
                                      ? plait_tcp_link_of(peer, 0, call->last.strand)
                                      : plait_tcp_link_find(peer, call->last.pairing);
    int lane = !link      ? -1
               : choosing ? plait_tcp_link_next_lane(link, call->socket, call->last.spare)
                          : call->last.lane;
    call->last.lane = (uint8_t)lane;
    if (lane < 0 || (choosing && !greet(call)) ||
        !plait_tcp_link_attach(link, lane, call->socket)) {
        hang_up(call, ANSWERED);
        return;
    }
    note(call, ANSWERED);
    forget(call);
}

static void take_greeting(struct call *call)
{
    if (!plait_tcp_greeting_follows(&call->next, &call->last, secret_of(call))) {
        hang_up(call, WRONG_NUMBER);
        return;
    }
    call->last = call->next;
    call->received = 0;
    int final_step = is_lower(call->last.caller, call->last.callee) ? 3 : 4;
    if (call->last.step >= final_step - 1) {
        conclude(call, call->last.step < final_step);
        return;
    }
    if (call->last.step == 1)
        call->last.nonces[1] = new_nonce();
    if (!greet(call) || !plait_tcp_keeper_watch(call->socket, EPOLLIN, &call->watch))
        hang_up(call, errno);
}

static void hear(struct plait_tcp_watch *watch)
{
    struct call *call = plait_container_of(watch, struct call, watch);
    ssize_t got = recv(call->socket, (char *)&call->next + call->received,
                       sizeof call->next - call->received, 0);
    call->received += got > 0 ? (size_t)got : 0;
    if (got == 0 || (got < 0 && errno != EAGAIN))
        hang_up(call, WRONG_NUMBER);
    else if (call->received == sizeof call->next)
        take_greeting(call);
    else if (!plait_tcp_keeper_watch(call->socket, EPOLLIN, watch))
        hang_up(call, errno);
}

static void speak_first(struct plait_tcp_watch *watch)
{
    struct call *call = plait_container_of(watch, struct call, watch);
    int error = 0;
    getsockopt(call->socket, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error});
    watch->ready = hear;
    note(call, CONNECTED);
    if (error || !greet(call) || !plait_tcp_keeper_watch(call->socket, EPOLLIN, watch))
        hang_up(call, error ? error : errno);
}

/* Closes the socket if there is no memory. */
static struct call *add_call(int socket, struct plait_name callee)
{
    struct call *call = calloc(1, sizeof *call);
    if (!call) {
        plait_tcp_keeper_close(socket);
        return NULL;
    }
    call->socket = socket;
    call->last = (struct plait_tcp_greeting){.magic = PLAIT_TCP_MAGIC, .callee = callee};
    call->started = plait_clock_now();
    plait_list_append(&calls, &call->in_calls);
    return call;
}

static bool is_stranger(const struct call *call)
{
    return !call->dial && call->last.step == 0;
}

bool plait_tcp_drop_stranger(void)
{
    plait_list_each (member, &calls)
        if (is_stranger(call_at(member))) {
            hang_up(call_at(member), WRONG_NUMBER);
            return true;
        }
    return false;
}

void plait_tcp_answer(int socket)
{
    int strangers = 0;
    plait_list_each (member, &calls)
        strangers += is_stranger(call_at(member));
    if (strangers >= MOST_STRANGERS)
        plait_tcp_drop_stranger();
    struct call *call = add_call(socket, plait_tcp.host->self.name);
    if (!call)
        return;
    call->watch.ready = hear;
    hear(&call->watch);
}

static bool start_connecting(int socket, const struct plait_tcp_route *route)
{
    struct sockaddr_storage name;
    if (route->from >= 0) {
        /* So that answers come back over a chosen interface too. */
        socklen_t length =
            plait_address_to_socket(&plait_tcp.interfaces.members[route->from].address, 0, &name);
        plait_tcp_set_option(socket, IPPROTO_IP, IP_BIND_ADDRESS_NO_PORT, true);
        if (bind(socket, (struct sockaddr *)&name, length) != 0)
            return false;
    }
    socklen_t length =
        plait_address_to_socket(&route->to.address, plait_tcp_port_number(&route->to), &name);
    return connect(socket, (struct sockaddr *)&name, length) == 0 || errno == EINPROGRESS;
}

static void ring(struct plait_tcp_dial *dial, int index)
{
    const struct plait_tcp_route *route = &dial->routes.members[index];
    int socket = plait_tcp_socket(route->to.address.version);
    struct call *call = socket < 0 ? NULL : add_call(socket, dial->link->name);
    dial->outcomes[index] = call ? RINGING : errno;
    if (!call)
        return;
    call->dial = dial;
    call->route = index;
    call->watch.ready = speak_first;
    call->last.caller = plait_tcp.host->self.name;
    call->last.pairing = dial->link->pairing;
    call->last.strand = dial->link->strand;
    call->last.spare = route->spare;
    call->last.nonces[0] = new_nonce();
    if (!start_connecting(socket, route) || !plait_tcp_keeper_watch(socket, EPOLLOUT, &call->watch))
        hang_up(call, errno);
}

void plait_tcp_call(struct plait_tcp_link *link)
{
    link->state = PLAIT_TCP_CALLING;
    link->dial->link = link;
    link->dial->started = plait_clock_now();
    /* The caller's lock keeps out the keeper, but not other strands. */
    static pthread_mutex_t dialling = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&dialling);
    plait_list_append(&dials, &link->dial->in_dials);
    pthread_mutex_unlock(&dialling);
    plait_tcp_keeper_wake();
}

static const char *describe(int outcome)
{
    switch (outcome) {
    case UNTRIED:
    case RINGING:
        return "no answer";
    case CONNECTED:
        return "connected, but no greeting";
    case ANSWERED:
        return "the rank hung up";
    case WRONG_NUMBER:
        return "something else answered";
    case EMFILE:
        return "too many open files; raise ulimit -n";
    default:
        return strerror(outcome);
    }
}

static void give_up(const struct plait_tcp_dial *dial, int64_t now)
{
    char tried[600] = "", text[PLAIT_ADDRESS_TEXT];
    size_t used = 0;
    for (int i = 0; i < dial->routes.count && used < sizeof tried; i++) {
        const struct plait_tcp_port *to = &dial->routes.members[i].to;
        used += (size_t)snprintf(tried + used, sizeof tried - used, "%s%s port %d (%s)",
                                 i ? ", " : "", plait_address_format(&to->address, text),
                                 plait_tcp_port_number(to), describe(dial->outcomes[i]));
    }
    plait_tcp_link_break(dial->link,
                         "no connection in %d s to %s; check the firewall and btl_tcp_if_include",
                         (int)((now - dial->started) / PLAIT_TCP_SECOND), tried);
}

static bool is_overdue(int64_t started, int64_t now)
{
    int64_t timeout = plait_param_number(PLAIT_PARAM_btl_tcp_connect_timeout);
    return timeout && now - started >= timeout * PLAIT_TCP_SECOND;
}

static bool is_pending(int outcome)
{
    return outcome == RINGING || outcome == CONNECTED;
}

static void advance(struct plait_tcp_dial *dial, int64_t now)
{
    bool hopeful = false, refused = true;
    for (int i = 0; i < dial->routes.count; i++) {
        int outcome = dial->outcomes[i];
        hopeful |= !dial->routes.members[i].spare && outcome <= 0 && outcome != WRONG_NUMBER;
        refused &= outcome == ECONNREFUSED;
    }
    int64_t grace = dial->link->pairing ? GUEST_GRACE : PLAIT_TCP_GRACE;
    if (is_overdue(dial->started, now) || (refused && now - dial->started >= grace)) {
        give_up(dial, now);
        return;
    }
    bool again = dial->retry_at && now >= dial->retry_at;
    if (again || !dial->retry_at)
        dial->retry_at = now + RETRY_DELAY;
    for (int i = 0; i < dial->routes.count; i++)
        if ((dial->outcomes[i] == UNTRIED || (again && !is_pending(dial->outcomes[i]))) &&
            (!dial->routes.members[i].spare || !hopeful || now - dial->started >= SPARE_DELAY))
            ring(dial, i);
}

static bool is_in_vain(const struct call *call, int64_t now)
{
    /* Past the second step, the other side may already count on the lane. */
    bool needed =
        call->last.step >= 2 || (call->dial && call->dial->link->state == PLAIT_TCP_CALLING);
    return needed ? is_overdue(call->started, now) : now - call->started >= PLAIT_TCP_GRACE;
}

bool plait_tcp_calls_advance(int64_t now)
{
    plait_list_each (member, &dials) {
        struct plait_tcp_dial *dial = plait_container_of(member, struct plait_tcp_dial, in_dials);
        if (dial->link->state == PLAIT_TCP_CALLING)
            advance(dial, now);
        if (dial->link->state != PLAIT_TCP_CALLING)
            plait_list_remove(member);
    }
    plait_list_each (member, &calls)
        if (is_in_vain(call_at(member), now))
            hang_up(call_at(member), ETIMEDOUT);
    return !plait_list_is_empty(&dials) || !plait_list_is_empty(&calls);
}

void plait_tcp_calls_cancel(const struct plait_tcp_link *link)
{
    plait_list_each (member, &calls)
        if (call_at(member)->dial == link->dial)
            hang_up(call_at(member), ECANCELED);
    plait_list_each (member, &dials)
        if (member == &link->dial->in_dials)
            plait_list_remove(member);
}

void plait_tcp_calls_stop(void)
{
    plait_list_each (member, &calls)
        hang_up(call_at(member), ECANCELED);
    plait_list_init(&dials);
}
