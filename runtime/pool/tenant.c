#include "runtime/pool/tenant.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/param.h"
#include "runtime/pool/offer.h"
#include "runtime/process/timer.h"
#include "runtime/tree/dial.h"
#include "runtime/tree/tree.h"
#include "runtime/wire/link.h"

enum { TITLE_LIMIT = 200 };

struct plait_tenant {
    struct event_base *loop;
    struct plait_cord *cord; /* NULL once either side has left */
    plait_pool_hear *hear;
    void *state;
    bool is_machine;

    const struct plait_demand *demand;
    struct plait_hosts offer;
    uint64_t version;
    int number;
    bool fresh; /* the offer has not been answered */
    bool granted;
    struct event *patience;
    bool impatient;
};

static void on_closed(void *state, const char *why)
{
    struct plait_tenant *tenant = state;
    plait_tenant_leave(tenant);
    char *text =
        plait_format("%s is lost: %s",
                     tenant->is_machine ? "the virtual machine" : "the first job's mpirun", why);
    tenant->hear(tenant->state, &(struct plait_message){.type = PLAIT_MESSAGE_DISMISS,
                                                        .rank = 1,
                                                        .number = SIGTERM,
                                                        .data = text,
                                                        .size = strlen(text) + 1});
    free(text);
}

static void take_offer(struct plait_tenant *tenant, const struct plait_message *message)
{
    int known = tenant->offer.count;
    struct plait_hosts offer = {0};
    if (!plait_offer_read(message, &offer) || offer.count < known) {
        plait_offer_release(&offer);
        on_closed(tenant, "its offer cannot be understood");
        return;
    }
    plait_offer_release(&tenant->offer);
    tenant->offer = offer;
    tenant->version = message->job;
    tenant->number = message->number;
    tenant->fresh = true;
}

static void on_message(void *state, const struct plait_message *message)
{
    struct plait_tenant *tenant = state;
    if (message->type == PLAIT_MESSAGE_GRANT)
        tenant->granted = true;
    else if (message->type != PLAIT_MESSAGE_OFFER)
        tenant->hear(tenant->state, message);
    else if (!tenant->granted)
        take_offer(tenant, message);
}

static void on_impatience(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct plait_tenant *tenant = state;
    tenant->impatient = tenant->fresh = true;
}

static const struct plait_cord_calls calls = {on_message, on_closed};

static void join_machine(struct plait_tenant *tenant, const char *address)
{
    struct plait_ticket ticket;
    if (plait_ticket_parse(address, &ticket))
        return;
    tenant->cord =
        plait_dial(tenant->loop, &ticket, "",
                   "the virtual machine cannot be reached; it may have ended", &calls, tenant);
    if (tenant->cord)
        plait_cord_watch(tenant->cord, plait_tree_patience(), true);
}

static void join_head(struct plait_tenant *tenant, const char *address)
{
    int socket = plait_link_connect(strtoull(address + 1, NULL, 16));
    if (socket >= 0 && plait_link_peer(socket) >= 0) {
        tenant->cord = plait_cord_adopt(tenant->loop, socket, &calls, tenant);
        return;
    }
    plait_error_describe(PLAIT_ERR_OTHER, "the first job's mpirun cannot be reached");
    if (socket >= 0)
        close(socket);
}

struct plait_tenant *plait_tenant_join(struct event_base *loop, const char *address,
                                       plait_pool_hear *hear, void *state)
{
    struct plait_tenant *tenant = plait_must(malloc(sizeof *tenant));
    *tenant = (struct plait_tenant){
        .loop = loop,
        .hear = hear,
        .state = state,
        .is_machine = *address != PLAIT_POOL_LOCAL,
        .patience = plait_must(evtimer_new(loop, on_impatience, tenant)),
    };
    (tenant->is_machine ? join_machine : join_head)(tenant, address);
    if (tenant->cord)
        return tenant;
    plait_tenant_destroy(tenant);
    return NULL;
}

void plait_tenant_leave(struct plait_tenant *tenant)
{
    if (tenant->cord)
        plait_cord_destroy(tenant->cord);
    tenant->cord = NULL;
}

void plait_tenant_destroy(struct plait_tenant *tenant)
{
    plait_tenant_leave(tenant);
    plait_offer_release(&tenant->offer);
    event_free(tenant->patience);
    free(tenant);
}

static int report_loss(void)
{
    return plait_fail(PLAIT_ERR_OTHER, "the pool of hosts is lost");
}

int plait_tenant_ask(struct plait_tenant *tenant, const struct plait_message *errand)
{
    if (!tenant->cord)
        return report_loss();
    plait_cord_send(tenant->cord, errand);
    return PLAIT_OK;
}

static void write_title(const struct plait_demand *demand, struct plait_writer *out)
{
    const struct plait_words *arguments = &demand->programs->arguments;
    char title[TITLE_LIMIT] = "";
    for (size_t i = 0, length = 0; i < arguments->count && length < sizeof title; i++)
        length += snprintf(title + length, sizeof title - length, "%s%s", i ? " " : "",
                           arguments->items[i]);
    for (char *next = title; *next; next++)
        if ((unsigned char)*next < ' ')
            *next = ' ';
    plait_writer_word(out, title);
}

int plait_tenant_enrol(struct plait_tenant *tenant, struct plait_demand *demand,
                       struct plait_hosts *hosts, int *number)
{
    tenant->demand = demand;
    struct plait_writer words = {0};
    write_title(demand, &words);
    plait_cord_tell(tenant->cord,
                    (struct plait_message){.type = PLAIT_MESSAGE_ENROL,
                                           .number = demand->lease.spawned
                                                         ? PLAIT_TENANT_SPAWNED
                                                         : PLAIT_TENANT_SUBMITTED},
                    &words);
    while (tenant->cord && !tenant->fresh)
        event_base_loop(tenant->loop, EVLOOP_ONCE);
    if (!tenant->cord)
        return report_loss();
    *number = tenant->number;
    demand->lease.pool = &tenant->offer;
    return plait_place_list_leased(demand->programs, demand->count, &demand->lease, hosts);
}

/* Places the job beside the others as they are, or without those that are worth waiting for. */
static int try_fit(struct plait_tenant *tenant, struct plait_hosts *hosts, bool later,
                   struct plait_map *map)
{
    for (struct plait_host *host = hosts->members; host < hosts->members + hosts->count; host++) {
        if (host->line < 1 || host->line > tenant->offer.count)
            continue;
        const struct plait_host *offered = &tenant->offer.members[host->line - 1];
        host->taken = offered->lost ? PLAIT_MAX_RANKS_PER_HOST
                      : later       ? offered->kept
                                    : offered->taken;
        host->bound = later && !offered->kept ? NULL : offered->bound;
    }
    *map = (struct plait_map){0};
    return plait_demand_fit(tenant->demand, hosts, map);
}

static bool is_whole(const struct plait_demand *demand, const struct plait_map *map)
{
    int64_t wanted = 0;
    for (int i = 0; i < demand->count; i++)
        wanted += demand->programs[i].count;
    return map->size >= wanted;
}

/* A job that would get more ranks once others have ended waits for that. */
static int weigh_waiting(struct plait_tenant *tenant, struct plait_hosts *hosts, bool *waits)
{
    struct plait_map now, later = {0};
    int error = try_fit(tenant, hosts, false, &now);
    if (!tenant->impatient && (error || !is_whole(tenant->demand, &now)))
        error = try_fit(tenant, hosts, true, &later);
    *waits = later.size > now.size;
    plait_place_release_map(&now);
    plait_place_release_map(&later);
    return error;
}

static int answer_offer(struct plait_tenant *tenant, struct plait_hosts *hosts)
{
    bool waits;
    struct plait_map map;
    struct plait_message answer = {.type = PLAIT_MESSAGE_WAIT, .job = tenant->version};
    int error = weigh_waiting(tenant, hosts, &waits);
    if (waits) {
        plait_cord_send(tenant->cord, &answer);
        if (tenant->demand->lease.spawned && !evtimer_pending(tenant->patience, NULL))
            plait_timer_set(tenant->patience, plait_param_number(PLAIT_PARAM_orte_spawn_patience));
        return PLAIT_OK;
    }
    if (error || try_fit(tenant, hosts, false, &map))
        return PLAIT_ERR_ARG;
    struct plait_hosts booking = {0};
    struct plait_writer words = {0};
    plait_offer_describe(hosts, &map, &booking);
    plait_offer_write(&booking, &words);
    answer.type = PLAIT_MESSAGE_BOOK;
    plait_cord_tell(tenant->cord, answer, &words);
    plait_offer_release(&booking);
    plait_place_release_map(&map);
    return PLAIT_OK;
}

int plait_tenant_book(struct plait_tenant *tenant, struct plait_hosts *hosts, bool *granted)
{
    *granted = tenant->granted;
    if (tenant->granted) {
        /* The same offer may have come again, in the place of the one that `hosts` point into. */
        struct plait_map map;
        int error = try_fit(tenant, hosts, false, &map);
        plait_place_release_map(&map);
        return error;
    }
    if (!tenant->fresh || !tenant->cord)
        return PLAIT_OK;
    tenant->fresh = false;
    return answer_offer(tenant, hosts);
}

int plait_tenant_universe(const struct plait_tenant *tenant, int size)
{
    int64_t slots = 0;
    for (int i = 0; i < tenant->offer.count; i++)
        slots += tenant->offer.members[i].lost ? 0 : tenant->offer.members[i].slots;
    return slots < size ? size : slots > PLAIT_MAX_RANKS ? PLAIT_MAX_RANKS : (int)slots;
}

bool plait_tenant_has_daemons(const struct plait_tenant *tenant, const struct plait_hosts *hosts)
{
    for (int i = 0; i < hosts->count; i++)
        if (!hosts->members[i].line && !hosts->members[i].local)
            return false;
    return tenant->is_machine;
}

void plait_tenant_start(struct plait_tenant *tenant, const struct plait_host *host,
                        const struct plait_ticket *ticket)
{
    char text[PLAIT_TICKET_TEXT];
    plait_ticket_format(ticket, text);
    if (tenant->cord)
        plait_cord_send(tenant->cord, &(struct plait_message){.type = PLAIT_MESSAGE_START,
                                                              .rank = host->line,
                                                              .data = text,
                                                              .size = strlen(text) + 1});
}
