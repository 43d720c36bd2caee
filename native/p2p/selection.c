#include "p2p/selection.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"
#include "base/param.h"
#include "p2p/progress.h"
#include "runtime/client/client.h"
#include "transport/explain.h"

static_assert((int)PLAIT_CARD_ROOM == (int)PLAIT_CARD_LIMIT, "a card is published whole");

static const struct plait_transport_host *host;
static struct plait_transport_set transports;
static bool is_open[PLAIT_TRANSPORT_LIMIT];
static struct plait_card own;

/* This rank has only self and shm, so that a peer's card could change its choice only to none. It
 * need not wait for cards, as long as a peer that lacks shm looks out for it. */
static bool presumes;

static int open_transport(const struct plait_transport *transport)
{
    int index = 0;
    while (transports.members[index] != transport)
        index++;
    if (is_open[index])
        return PLAIT_OK;
    int error = transport->open(host);
    if (error)
        return error;
    is_open[index] = true;
    plait_progress_add_transport(transport);
    return PLAIT_OK;
}

static int publish(void)
{
    own = (struct plait_card){.place = host->self,
                              .host_name = host->name,
                              .absent = transports.absent,
                              .count = transports.count};
    for (int i = 0; i < transports.count; i++) {
        const struct plait_transport *transport = transports.members[i];
        struct plait_card_entry *entry = &own.entries[i];
        entry->name = transport->name;
        entry->priority = plait_transport_priority(transport);
        if (is_open[i] && transport->address)
            entry->address_size = transport->address(&entry->address);
    }
    unsigned char bytes[PLAIT_CARD_ROOM];
    size_t size = plait_card_write(&own, bytes);
    if (!size)
        return plait_param_reject(PLAIT_PARAM_btl,
                                  "the addresses of its transports take more than %d bytes; use "
                                  "fewer transports or interfaces",
                                  PLAIT_CARD_ROOM);
    return plait_client_job()->size > 1 ? plait_client_publish(bytes, size) : PLAIT_OK;
}

static int fetch(struct plait_name name, bool presuming, unsigned char bytes[PLAIT_CARD_ROOM],
                 struct plait_card *card)
{
    *card = own;
    int error = plait_client_locate(name, &card->place);
    if (error || presuming || plait_name_equal(name, own.place.name))
        return error;
    size_t size;
    error = plait_client_lookup(name, bytes, &size);
    if (!error && !plait_card_read(bytes, size, card))
        return plait_fail(PLAIT_ERR_OTHER,
                          "rank %d on host %s describes its transports in an unknown form; use one "
                          "version of Plait on all hosts",
                          (int)name.rank, plait_client_host_name(name));
    return error;
}

static int fetch_rank(int rank, unsigned char bytes[PLAIT_CARD_ROOM], struct plait_card *card)
{
    return fetch((struct plait_name){own.place.name.job, rank}, false, bytes, card);
}

static int choose(const struct plait_card *peer, struct plait_choice *choice)
{
    plait_card_choose(&transports, &own, peer, choice);
    if (choice->transport)
        return PLAIT_OK;
    /* Both ranks may find this, and should then say the same. */
    bool first = own.place.name.rank < peer->place.name.rank;
    const struct plait_card *cards[] = {first ? &own : peer, first ? peer : &own};
    char texts[2][400], obstacles[300] = "";
    for (int i = 0; i < 2; i++)
        plait_card_describe(cards[i], texts[i], sizeof texts[i]);
    plait_card_list_obstacles(&transports, cards[0], cards[1], obstacles, sizeof obstacles);
    return plait_fail(PLAIT_ERR_OTHER, "no common transport: %s, and %s%s%s; change btl", texts[0],
                      texts[1], *obstacles ? "; " : "", obstacles);
}

/* A rank that presumes would send to this one through memory that it never reads. */
static int check_neighbours(int size)
{
    int error = PLAIT_OK;
    for (int rank = 0; rank < size && !error; rank++) {
        unsigned char bytes[PLAIT_CARD_ROOM];
        struct plait_card card;
        struct plait_choice choice;
        error = fetch_rank(rank, bytes, &card);
        if (!error && plait_card_find(&card, "shm"))
            error = choose(&card, &choice);
    }
    return error;
}

static void report_missing(void)
{
    char text[sizeof transports.missing + 64];
    snprintf(text, sizeof text, "btl: %s; the rest of the list is used", transports.missing);
    plait_client_notice(text);
}

int plait_selection_start(const struct plait_transport_host *given)
{
    host = given;
    int size = plait_client_job()->size;
    bool one_host = host->local_size == size, speaks = host->self.name.rank == 0;
    int error = plait_transport_select(plait_param_text(PLAIT_PARAM_btl), &transports);
    if (error)
        return error;
    if (*transports.missing)
        report_missing();
    presumes = one_host && plait_transport_drop_networks(&transports);

    for (int i = 0; i < transports.count && !error && size > 1; i++)
        if (transports.members[i]->listens && transports.members[i]->listens(host))
            error = open_transport(transports.members[i]);
    if (!error)
        error = publish();
    if (!error && speaks && plait_param_number(PLAIT_PARAM_explain))
        error = plait_explain_transports(&transports, size, fetch_rank);
    if (!error && one_host && !plait_card_find(&own, "shm"))
        error = check_neighbours(size);
    return error;
}

int plait_selection_connect(struct plait_name name, const struct plait_transport **transport,
                            struct plait_endpoint **endpoint)
{
    unsigned char bytes[PLAIT_CARD_ROOM];
    struct plait_card card;
    struct plait_choice choice;
    int error = fetch(name, presumes, bytes, &card);
    if (!error)
        error = choose(&card, &choice);
    if (error)
        return error;
    if (plait_param_number(PLAIT_PARAM_btl_base_verbose) > 0)
        plait_log("btl: chose %s for rank %d on host %s, to send with %s (%s)",
                  choice.transport->name, (int)name.rank, card.host_name,
                  choice.transport->sender ? choice.transport->sender : "its commit",
                  choice.reasons);
    *transport = choice.transport;
    error = open_transport(choice.transport);
    return error ? error : choice.transport->connect(&choice.peer, endpoint);
}

int plait_selection_finish(void)
{
    int error = PLAIT_OK;
    for (int i = 0; i < transports.count && !error; i++)
        if (is_open[i] && transports.members[i]->finish)
            error = transports.members[i]->finish();
    return error;
}

void plait_selection_stop(void)
{
    for (int i = 0; i < transports.count; i++)
        if (is_open[i])
            transports.members[i]->close();
    memset(is_open, 0, sizeof is_open);
    transports.count = 0;
}
