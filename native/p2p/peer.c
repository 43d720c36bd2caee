#include "p2p/peer.h"

#include <stdlib.h>
#include <string.h>

#include "base/copy.h"
#include "base/error.h"
#include "base/log.h"
#include "base/param.h"
#include "runtime/client/client.h"

static struct plait_peer_protocol protocol;
static struct plait_transport_host host;
static struct plait_transport_set transports;
static bool is_open[PLAIT_TRANSPORT_LIMIT];
static struct plait_table peers;

static int open_transport(int index)
{
    if (is_open[index])
        return PLAIT_OK;
    int error = transports.members[index]->open(&host);
    if (error)
        return error;
    is_open[index] = true;
    plait_progress_add_transport(transports.members[index]);
    return PLAIT_OK;
}

/* Stands in for a transport's optional `send`. */
static bool send_in_steps(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                          const void *payload, size_t size)
{
    const struct plait_transport *transport = endpoint->peer->transport;
    void *room = transport->reserve(endpoint, size);
    if (!room)
        return false;
    plait_copy(room, payload, size);
    transport->commit(endpoint, id, header, size);
    return true;
}

static int connect_to(struct plait_peer *peer)
{
    struct plait_place place;
    int error = plait_client_locate(peer->name, &place);
    if (error)
        return error;
    struct plait_transport_choice choice;
    plait_transport_choose(&transports, &host.self, &place, &choice);
    if (choice.index < 0)
        return plait_fail(PLAIT_ERR_OTHER, "no transport reaches rank %d (%s); change btl",
                          (int)peer->name.rank, choice.reasons);

    peer->transport = transports.members[choice.index];
    if (plait_param_number(PLAIT_PARAM_btl_base_verbose) > 0)
        plait_log("btl: chose %s for rank %d (%s)", peer->transport->name, (int)peer->name.rank,
                  choice.reasons);
    error = open_transport(choice.index);
    return error ? error : peer->transport->connect(&place, &peer->endpoint);
}

static struct plait_peer *find_or_connect(struct plait_name name)
{
    struct plait_key key = {name.job, (uint64_t)name.rank};
    struct plait_entry *entry = plait_table_find(&peers, key);
    if (entry)
        return plait_container_of(entry, struct plait_peer, entry);

    struct plait_peer *peer = calloc(1, sizeof *peer);
    if (!peer) {
        plait_error_describe(PLAIT_ERR_NO_MEM, "no memory to reach rank %d", (int)name.rank);
        return NULL;
    }
    peer->name = name;
    if (connect_to(peer) != PLAIT_OK) {
        free(peer);
        return NULL;
    }
    peer->endpoint->peer = peer;
    peer->send = peer->transport->send ? peer->transport->send : send_in_steps;
    peer->direct_limit = -1; /* until the first send has been through the queue */
    peer->credit = protocol.credit;
    peer->push.run = protocol.push;
    plait_list_init(&peer->notes);
    plait_list_init(&peer->sends);
    plait_list_init(&peer->streams);
    plait_list_init(&peer->waiting);
    peer->entry.key = key;
    plait_table_add(&peers, &peer->entry);
    return peer;
}

struct plait_peer *plait_peer_resolve(struct plait_group *group, int rank)
{
    if (!group->peers)
        group->peers = calloc((size_t)group->size, sizeof(struct plait_peer *));
    struct plait_peer *peer = find_or_connect(plait_group_name(group, rank));
    if (group->peers)
        group->peers[rank] = peer;
    return peer;
}

/* No call of the program's is at fault here, so there is no error handler to turn to. */
static struct plait_endpoint *accept_peer(struct plait_name name)
{
    struct plait_peer *peer = find_or_connect(name);
    if (!peer) {
        plait_error_describe(PLAIT_ERR_OTHER, "cannot take a message: %s", plait_error_text());
        plait_client_abort(PLAIT_ERR_OTHER, plait_error_text());
    }
    return peer->endpoint;
}

static void wake(void)
{
    plait_progress_wake();
}

int plait_peers_start(const struct plait_peer_protocol *given)
{
    const struct plait_job *job = plait_client_job();
    protocol = *given;
    host = (struct plait_transport_host){
        .self = job->self,
        .local_size = job->local_size,
        .shared_memory = plait_client_shared_memory(),
        .accept = accept_peer,
        .fail = protocol.fail,
        .watch = plait_progress_watch,
        .wake = wake,
    };
    memcpy(host.handlers, protocol.handlers, protocol.handler_count * sizeof *host.handlers);

    int error = plait_table_create(&peers);
    if (!error)
        error = plait_transport_select(plait_param_text(PLAIT_PARAM_btl), &transports);
    for (int i = 0; i < transports.count && !error; i++)
        if (transports.members[i]->listens && transports.members[i]->listens(&host))
            error = open_transport(i);
    return error;
}

struct visit {
    void (*function)(struct plait_peer *peer, void *state);
    void *state;
};

static void visit_entry(struct plait_entry *entry, void *state)
{
    const struct visit *visit = state;
    visit->function(plait_container_of(entry, struct plait_peer, entry), visit->state);
}

void plait_peers_each(void (*visit)(struct plait_peer *peer, void *state), void *state)
{
    plait_table_each(&peers, visit_entry, &(struct visit){visit, state});
}

static void disconnect(struct plait_peer *peer, void *unused)
{
    (void)unused;
    peer->transport->disconnect(peer->endpoint);
    free(peer->fault);
    free(peer);
}

void plait_peers_stop(void)
{
    plait_peers_each(disconnect, NULL);
    plait_table_destroy(&peers);
    for (int i = 0; i < transports.count; i++)
        if (is_open[i])
            transports.members[i]->close();
    memset(is_open, 0, sizeof is_open);
    transports.count = 0;
}
