#include "runtime/pool/pool.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/place/directory.h"
#include "runtime/pool/board.h"
#include "runtime/pool/offer.h"
#include "runtime/process/timer.h"
#include "runtime/tree/door.h"
#include "runtime/tree/tree.h"
#include "runtime/wire/errand.h"
#include "runtime/wire/identity.h"
#include "runtime/wire/link.h"

enum {
    TURN_MS = 200, /* for a waiting tenant to answer an offer, before the next gets one */
    DIAL_SECONDS = 10,
    CALLERS = 256,
};

struct tenant {
    struct plait_list list;
    struct plait_pool *pool;
    struct plait_cord *cord; /* NULL for the founder */
    enum plait_tenant_kind kind;
    int number;
    char *title;
    struct plait_hosts holding;
    bool waiting;
    uint64_t seen; /* the version that it was last offered */
    int awaited;   /* the job whose end it has asked for */
};

struct plait_pool {
    struct event_base *loop;
    plait_pool_hear *hear;
    void *state;
    struct plait_hosts hosts;
    struct plait_list tenants, board; /* oldest first */
    struct tenant *founder;
    struct tenant *served; /* whose turn it is */
    struct event *turn;
    uint64_t version;
    int last_number;
    char *address;
    struct event *listener;  /* of a job's pool */
    struct plait_door *door; /* of a virtual machine */
    const char *closed;      /* why it takes no more jobs, or NULL */
};

static struct tenant *tenant_at(struct plait_list *link)
{
    return plait_container_of(link, struct tenant, list);
}

static void tell(struct tenant *tenant, struct plait_message message, const char *text)
{
    if (text) {
        message.data = text;
        message.size = strlen(text) + 1;
    }
    if (tenant->cord)
        plait_cord_send(tenant->cord, &message);
    else
        tenant->pool->hear(tenant->pool->state, &message);
}

static void dismiss(struct tenant *tenant, const char *why)
{
    tell(tenant, (struct plait_message){.type = PLAIT_MESSAGE_DISMISS, .number = SIGTERM}, why);
}

/* Sums up the holdings. A spawn waits only for spawned jobs, which may be ending just now. */
static void take_stock(struct plait_pool *pool, enum plait_tenant_kind viewer)
{
    struct plait_hosts *hosts = &pool->hosts;
    for (struct plait_host *host = hosts->members; host < hosts->members + hosts->count; host++) {
        host->taken = host->kept = 0;
        hwloc_bitmap_free(host->bound);
        host->bound = NULL;
    }
    plait_list_each (link, &pool->tenants) {
        const struct tenant *tenant = tenant_at(link);
        for (int i = 0; i < tenant->holding.count; i++) {
            const struct plait_host *held = &tenant->holding.members[i];
            if (!held->line)
                continue;
            struct plait_host *host = &hosts->members[held->line - 1];
            host->taken += held->taken;
            if (viewer == PLAIT_TENANT_SPAWNED && tenant->kind != PLAIT_TENANT_SPAWNED)
                host->kept += held->taken;
            plait_offer_bind(host, held->bound);
        }
    }
}

static void offer(struct tenant *tenant)
{
    struct plait_pool *pool = tenant->pool;
    take_stock(pool, tenant->kind);
    /* A submitted job queues even for slots that were only counted. */
    struct plait_hosts view = pool->hosts;
    view.members = plait_must(calloc(view.count, sizeof *view.members));
    for (int i = 0; i < view.count; i++) {
        view.members[i] = pool->hosts.members[i];
        view.members[i].firm |= tenant->kind == PLAIT_TENANT_SUBMITTED;
    }
    struct plait_writer words = {0};
    plait_offer_write(&view, &words);
    free(view.members);
    tenant->seen = pool->version;
    plait_cord_tell(tenant->cord,
                    (struct plait_message){.type = PLAIT_MESSAGE_OFFER,
                                           .number = tenant->number,
                                           .job = pool->version},
                    &words);
}

/* Ends the turn of `done`, which may be NULL, and starts the next if none is going on. */
static void pass_turn(struct plait_pool *pool, const struct tenant *done)
{
    if (pool->served && pool->served != done)
        return;
    pool->served = NULL;
    event_del(pool->turn);
    plait_list_each (link, &pool->tenants) {
        struct tenant *tenant = tenant_at(link);
        if (!tenant->waiting || tenant->seen == pool->version)
            continue;
        tenant->waiting = false;
        pool->served = tenant;
        plait_timer_set(pool->turn, TURN_MS);
        offer(tenant);
        return;
    }
}

static void on_turn_over(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct plait_pool *pool = state;
    pass_turn(pool, pool->served);
}

/* A host that a spawn has added stays in a job's pool. A virtual machine has no daemon there. */
static void enter_host(struct plait_pool *pool, struct plait_host *held)
{
    if (held->line > pool->hosts.count)
        held->line = 0;
    if (pool->door)
        return;
    if (!held->line)
        held->line = plait_hosts_find(&pool->hosts, held->name) + 1;
    if (!held->line) {
        held->line = pool->hosts.count + 1;
        plait_hosts_add(&pool->hosts, &(struct plait_host){.name = held->name, .line = held->line});
    }
    struct plait_host *host = &pool->hosts.members[held->line - 1];
    host->slots = held->slots;
    host->firm = held->firm;
    host->max_slots = held->max_slots;
}

static void book(struct tenant *tenant, const struct plait_message *message)
{
    struct plait_pool *pool = tenant->pool;
    if (tenant->holding.count)
        return;
    tenant->waiting = false;
    if (message->job != pool->version) {
        offer(tenant);
        return;
    }
    if (plait_offer_read(message, &tenant->holding)) {
        for (int i = 0; i < tenant->holding.count; i++)
            enter_host(pool, &tenant->holding.members[i]);
        pool->version++;
        tell(tenant, (struct plait_message){.type = PLAIT_MESSAGE_GRANT}, NULL);
    } else {
        plait_offer_release(&tenant->holding);
        dismiss(tenant, "its booking cannot be understood");
    }
    pass_turn(pool, tenant);
}

static void enrol(struct tenant *tenant, const struct plait_message *message)
{
    struct plait_pool *pool = tenant->pool;
    if (tenant->title)
        return;
    struct plait_reader reader = plait_message_read(message);
    tenant->kind =
        message->number == PLAIT_TENANT_SPAWNED ? PLAIT_TENANT_SPAWNED : PLAIT_TENANT_SUBMITTED;
    tenant->title = plait_must(strdup(plait_reader_word(&reader)));
    tenant->number = pool->last_number = pool->last_number % (INT_MAX - 1) + 1;
    if (pool->closed)
        dismiss(tenant, pool->closed);
    offer(tenant);
}

static struct tenant *find_job(struct plait_pool *pool, int number)
{
    plait_list_each (link, &pool->tenants)
        if (tenant_at(link)->title && tenant_at(link)->number == number)
            return tenant_at(link);
    return NULL;
}

/* Takes over `line`. */
static void add_line(struct plait_writer *out, char *line)
{
    plait_writer_word(out, line);
    free(line);
}

static void list(struct plait_pool *pool, struct plait_writer *out)
{
    take_stock(pool, PLAIT_TENANT_VISITOR);
    add_line(out, plait_format("%-24s %6s %6s", "HOST", "SLOTS", "USED"));
    for (int i = 0; i < pool->hosts.count; i++) {
        const struct plait_host *host = &pool->hosts.members[i];
        add_line(out, plait_format("%-24s %6d %6d%s", host->name, host->slots, host->taken,
                                   host->lost ? "  lost" : ""));
    }
    add_line(out, plait_format("\n%-8s %-8s %6s  %s", "JOB", "STATE", "RANKS", "COMMAND"));
    plait_list_each (link, &pool->tenants) {
        const struct tenant *tenant = tenant_at(link);
        int ranks = 0;
        for (int i = 0; i < tenant->holding.count; i++)
            ranks += tenant->holding.members[i].taken;
        if (tenant->title)
            add_line(out, plait_format("%-8d %-8s %6d  %s", tenant->number,
                                       ranks ? "running" : "queued", ranks, tenant->title));
    }
}

static int kill_job(struct tenant *asker, const struct plait_message *errand)
{
    struct plait_reader reader = plait_message_read(errand);
    int number = plait_reader_number(&reader, 0, INT_MAX);
    struct tenant *job = find_job(asker->pool, number);
    if (!job)
        return plait_fail(PLAIT_ERR_ARG, "there is no job %d; plait-dvm list shows those there are",
                          number);
    asker->awaited = number;
    dismiss(job, "the job was ended by plait-dvm kill");
    return PLAIT_OK;
}

static int serve_name(struct tenant *asker, const struct plait_message *errand,
                      struct plait_writer *out)
{
    struct plait_publisher recalled = {0};
    int error = plait_board_serve(&asker->pool->board, asker, errand, out, &recalled);
    if (recalled.owner)
        tell(recalled.owner,
             (struct plait_message){.type = PLAIT_MESSAGE_WITHDRAW,
                                    .job = recalled.errand,
                                    .data = errand->data,
                                    .size = errand->size},
             NULL);
    return error;
}

static void serve(struct tenant *tenant, const struct plait_message *errand)
{
    struct plait_pool *pool = tenant->pool;
    struct plait_writer words = {0};
    int error = PLAIT_OK;
    switch (errand->number) {
    case PLAIT_ERRAND_PUBLISH:
    case PLAIT_ERRAND_UNPUBLISH:
    case PLAIT_ERRAND_RECALL:
    case PLAIT_ERRAND_LOOKUP:
        error = serve_name(tenant, errand, &words);
        break;
    case PLAIT_ERRAND_LIST:
        list(pool, &words);
        break;
    case PLAIT_ERRAND_KILL:
        error = kill_job(tenant, errand);
        if (!error)
            return;
        break;
    default:
        if (errand->number == PLAIT_ERRAND_STOP && pool->door) {
            pool->hear(pool->state, errand);
            return;
        }
        error = plait_fail(PLAIT_ERR_INTERN, "there is no errand %d", errand->number);
    }
    tell(tenant,
         (struct plait_message){.type = PLAIT_MESSAGE_OUTCOME,
                                .number = error,
                                .job = errand->job,
                                .data = words.bytes,
                                .size = words.size},
         error ? plait_error_text() : NULL);
    free(words.bytes);
}

static void start_daemon(struct tenant *tenant, struct plait_message order)
{
    struct plait_pool *pool = tenant->pool;
    order.number = tenant->number;
    if (pool->door && order.rank >= 1 && order.rank <= pool->hosts.count &&
        !pool->hosts.members[order.rank - 1].lost)
        pool->hear(pool->state, &order);
    else
        plait_pool_fail(pool, tenant->number,
                        "the virtual machine has lost one of the job's hosts");
}

static void on_message(void *state, const struct plait_message *message)
{
    struct tenant *tenant = state;
    if (message->type == PLAIT_MESSAGE_ERRAND) {
        serve(tenant, message);
    } else if (message->type == PLAIT_MESSAGE_ENROL) {
        enrol(tenant, message);
    } else if (message->type == PLAIT_MESSAGE_BOOK) {
        book(tenant, message);
    } else if (message->type == PLAIT_MESSAGE_WAIT) {
        tenant->waiting = !tenant->holding.count;
        pass_turn(tenant->pool, tenant);
    } else if (message->type == PLAIT_MESSAGE_START) {
        start_daemon(tenant, *message);
    }
}

static void forget(struct tenant *tenant)
{
    plait_list_remove(&tenant->list);
    plait_board_drop(&tenant->pool->board, tenant);
    if (tenant->cord)
        plait_cord_destroy(tenant->cord);
    plait_offer_release(&tenant->holding);
    free(tenant->title);
    free(tenant);
}

static void on_closed(void *state, const char *why)
{
    (void)why;
    struct tenant *tenant = state;
    struct plait_pool *pool = tenant->pool;
    int number = tenant->number;
    pool->version += tenant->holding.count > 0;
    if (pool->served == tenant)
        pool->served = NULL;
    forget(tenant);
    plait_list_each (link, &pool->tenants)
        if (number && tenant_at(link)->awaited == number)
            tell(tenant_at(link), (struct plait_message){.type = PLAIT_MESSAGE_OUTCOME}, NULL);
    pass_turn(pool, NULL);
}

static const struct plait_cord_calls calls = {on_message, on_closed};

static struct tenant *add_tenant(struct plait_pool *pool)
{
    struct tenant *tenant = plait_must(calloc(1, sizeof *tenant));
    tenant->pool = pool;
    plait_list_append(&pool->tenants, &tenant->list);
    return tenant;
}

static void on_caller(evutil_socket_t listener, short what, void *state)
{
    (void)what;
    struct plait_pool *pool = state;
    int socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (socket >= 0 && plait_link_peer(socket) >= 0) {
        struct tenant *tenant = add_tenant(pool);
        tenant->cord = plait_cord_adopt(pool->loop, socket, &calls, tenant);
    } else if (socket >= 0) {
        close(socket);
    }
}

static void admit(void *pool, struct plait_cord *cord, int node, const char *name)
{
    (void)node, (void)name;
    struct tenant *tenant = add_tenant(pool);
    tenant->cord = cord;
    plait_cord_trust(cord, &calls, tenant);
    plait_cord_watch(cord, plait_tree_patience(), true);
}

static struct plait_pool *create(struct event_base *loop, const struct plait_hosts *hosts,
                                 plait_pool_hear *hear, void *state)
{
    struct plait_pool *pool = plait_must(malloc(sizeof *pool));
    *pool = (struct plait_pool){
        .loop = loop,
        .hear = hear,
        .state = state,
        .tenants = PLAIT_LIST_EMPTY(pool->tenants),
        .board = PLAIT_LIST_EMPTY(pool->board),
        .turn = plait_must(evtimer_new(loop, on_turn_over, pool)),
    };
    plait_offer_describe(hosts, &(struct plait_map){0}, &pool->hosts);
    for (int i = 0; i < pool->hosts.count; i++)
        pool->hosts.members[i].line = i + 1;
    return pool;
}

struct plait_pool *plait_pool_found(struct event_base *loop, const struct plait_hosts *hosts,
                                    const struct plait_map *map, plait_pool_hear *hear, void *state)
{
    uint64_t address;
    int listener =
        plait_identity_random(&address, sizeof address) ? -1 : plait_link_listen(address);
    if (listener < 0) {
        plait_error_describe(PLAIT_ERR_OTHER, "mpirun cannot open a socket: %s", strerror(errno));
        return NULL;
    }
    struct plait_pool *pool = create(loop, hosts, hear, state);
    pool->address = plait_format("%c%" PRIx64, PLAIT_POOL_LOCAL, address);
    pool->listener = plait_must(event_new(loop, listener, EV_READ | EV_PERSIST, on_caller, pool));
    event_add(pool->listener, NULL);
    pool->founder = add_tenant(pool);
    pool->last_number = 1;
    plait_offer_describe(hosts, map, &pool->founder->holding);
    for (int i = 0; i < pool->hosts.count; i++)
        pool->founder->holding.members[i].line = i + 1;
    return pool;
}

struct plait_pool *plait_pool_open(struct event_base *loop, const struct plait_hosts *hosts,
                                   plait_pool_hear *hear, void *state)
{
    struct plait_pool *pool = create(loop, hosts, hear, state);
    pool->door = plait_door_create(loop, CALLERS, admit, pool);
    if (!pool->door) {
        plait_pool_destroy(pool);
        return NULL;
    }
    /* To a tenant on another host, "localhost" would be its own. */
    struct utsname here;
    uname(&here);
    pool->hosts.implied = false;
    for (int i = 0; i < pool->hosts.count; i++) {
        struct plait_host *host = &pool->hosts.members[i];
        if (host->local &&
            (strcmp(host->name, "localhost") == 0 || strcmp(host->name, "127.0.0.1") == 0 ||
             strcmp(host->name, "::1") == 0)) {
            free(host->name);
            host->name = plait_format("%s", here.nodename);
        }
    }
    struct plait_ticket ticket = plait_door_ticket(pool->door);
    ticket.patience = DIAL_SECONDS;
    pool->address = plait_must(malloc(PLAIT_TICKET_TEXT));
    plait_ticket_format(&ticket, pool->address);
    return pool;
}

void plait_pool_destroy(struct plait_pool *pool)
{
    plait_list_each (link, &pool->tenants)
        forget(tenant_at(link));
    if (pool->door)
        plait_door_destroy(pool->door);
    if (pool->listener) {
        int listener = event_get_fd(pool->listener);
        event_free(pool->listener);
        close(listener);
    }
    event_free(pool->turn);
    plait_offer_release(&pool->hosts);
    free(pool->address);
    free(pool);
}

const char *plait_pool_address(const struct plait_pool *pool)
{
    return pool->address;
}

void plait_pool_ask(struct plait_pool *pool, const struct plait_message *errand)
{
    serve(pool->founder, errand);
}

void plait_pool_vacate(struct plait_pool *pool)
{
    if (pool->founder)
        on_closed(pool->founder, NULL);
    pool->founder = NULL;
}

void plait_pool_lose(struct plait_pool *pool, int host)
{
    pool->hosts.members[host].lost = true;
    pool->version++;
    pass_turn(pool, NULL);
}

void plait_pool_fail(struct plait_pool *pool, int number, const char *why)
{
    struct tenant *job = find_job(pool, number);
    if (job)
        tell(job, (struct plait_message){.type = PLAIT_MESSAGE_FAILURE, .number = 1}, why);
}

void plait_pool_close(struct plait_pool *pool, const char *why)
{
    pool->closed = why;
    plait_list_each (link, &pool->tenants)
        if (tenant_at(link)->title)
            dismiss(tenant_at(link), why);
}

bool plait_pool_has_jobs(const struct plait_pool *pool)
{
    plait_list_each (link, &pool->tenants)
        if (tenant_at(link)->title)
            return true;
    return false;
}
