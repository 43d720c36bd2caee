#include "runtime/tree/dial.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/process/timer.h"
#include "runtime/process/words.h"

struct attempt {
    const struct plait_ticket *ticket;
    struct plait_cord *cord; /* NULL once it has failed */
    bool answered;
    char why[64];
};

static void on_broken(void *state, const char *why)
{
    struct attempt *attempt = state;
    if (attempt->cord)
        plait_cord_destroy(attempt->cord);
    attempt->cord = NULL;
    attempt->answered = false;
    snprintf(attempt->why, sizeof attempt->why, "%s", why);
}

static void on_message(void *state, const struct plait_message *message)
{
    struct attempt *attempt = state;
    attempt->answered = plait_ticket_admits(attempt->ticket, PLAIT_MESSAGE_ANSWER, message);
    if (!attempt->answered)
        on_broken(attempt, "a stranger answers");
}

static void on_deadline(evutil_socket_t descriptor, short what, void *late)
{
    (void)descriptor, (void)what;
    *(bool *)late = true;
}

static void begin(struct attempt *attempt, struct event_base *loop, int index)
{
    static const struct plait_cord_calls calls = {on_message, on_broken};
    const struct plait_ticket *ticket = attempt->ticket;
    struct sockaddr_storage name;
    socklen_t size =
        plait_address_to_socket(&ticket->addresses[index], ticket->ports[index], &name);
    int made = socket(name.ss_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (made < 0 || (connect(made, (struct sockaddr *)&name, size) != 0 && errno != EINPROGRESS)) {
        on_broken(attempt, strerror(errno));
        if (made >= 0)
            close(made);
        return;
    }
    attempt->cord = plait_cord_create(loop, made, &calls, attempt);
    struct plait_message knock = plait_ticket_show(ticket, PLAIT_MESSAGE_KNOCK);
    plait_cord_send(attempt->cord, &knock);
}

static struct attempt *await_answer(struct event_base *loop, const struct plait_ticket *ticket,
                                    struct attempt *attempts)
{
    bool late = false;
    struct event *deadline = plait_must(evtimer_new(loop, on_deadline, &late));
    plait_timer_set(deadline, ticket->patience * INT64_C(1000));
    struct attempt *winner = NULL;
    for (bool hope = true; hope;) {
        hope = false;
        for (int i = 0; i < ticket->count && !winner; i++) {
            hope |= attempts[i].cord != NULL;
            winner = attempts[i].answered ? &attempts[i] : NULL;
        }
        hope &= !winner && !late;
        if (hope)
            event_base_loop(loop, EVLOOP_ONCE);
    }
    event_free(deadline);
    return winner;
}

static void claim(struct plait_cord *cord, const struct plait_ticket *ticket, const char *host_name)
{
    char data[PLAIT_WIRE_SECRET + 256], *name = data + PLAIT_WIRE_SECRET;
    memcpy(data, ticket->secrets[PLAIT_MESSAGE_CLAIM], PLAIT_WIRE_SECRET);
    snprintf(name, sizeof data - PLAIT_WIRE_SECRET, "%s", host_name);
    plait_cord_send(cord, &(struct plait_message){.type = PLAIT_MESSAGE_CLAIM,
                                                  .from = ticket->node,
                                                  .data = data,
                                                  .size = PLAIT_WIRE_SECRET + strlen(name) + 1});
}

struct plait_cord *plait_dial(struct event_base *loop, const struct plait_ticket *ticket,
                              const char *host_name, const char *complaint,
                              const struct plait_cord_calls *calls, void *state)
{
    struct attempt attempts[PLAIT_INTERFACE_LIMIT];
    for (int i = 0; i < ticket->count; i++) {
        attempts[i] = (struct attempt){.ticket = ticket};
        begin(&attempts[i], loop, i);
    }
    struct attempt *winner = await_answer(loop, ticket, attempts);
    plait_error_describe(PLAIT_ERR_OTHER, "%s. It tried", complaint);
    for (int i = 0; i < ticket->count; i++) {
        if (&attempts[i] == winner)
            continue;
        if (attempts[i].cord)
            on_broken(&attempts[i], "no answer");
        char text[PLAIT_ADDRESS_TEXT];
        plait_error_describe(PLAIT_ERR_OTHER, "%s%s %s port %d (%s)", plait_error_text(),
                             i ? "," : "", plait_address_format(&ticket->addresses[i], text),
                             ticket->ports[i], attempts[i].why);
    }
    if (!winner)
        return NULL;
    plait_cord_trust(winner->cord, calls, state);
    claim(winner->cord, ticket, host_name);
    return winner->cord;
}
