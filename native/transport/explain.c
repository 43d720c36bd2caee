/* There are too many pairs to try them all. Each rank is paired with itself and with some leaders:
 * a leader is the first rank on its host with its list of transports. */
#include "transport/explain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/log.h"

enum {
    CLASS_LIMIT = 32,
    MODELS_OF_A_KIND = 2, /* leaders that all ranks are paired with: one is on another host */
};

struct leader {
    struct leader *next;
    bool is_model;
    struct plait_card card;
    unsigned char bytes[PLAIT_CARD_ROOM];
};

struct classes {
    const struct plait_transport_set *loaded;
    int count;
    char *verdicts[CLASS_LIMIT];
};

static bool are_alike(const struct plait_card *a, const struct plait_card *b)
{
    bool alike = a->count == b->count && strcmp(a->absent, b->absent) == 0;
    for (int i = 0; i < a->count && alike; i++)
        alike = strcmp(a->entries[i].name, b->entries[i].name) == 0 &&
                a->entries[i].priority == b->entries[i].priority;
    return alike;
}

static void explain_pair(struct classes *classes, const struct plait_card *a,
                         const struct plait_card *b)
{
    struct plait_choice choice;
    plait_card_choose(classes->loaded, a, b, &choice);
    const char *class = a == b                           ? "from a rank to itself"
                        : a->place.host == b->place.host ? "within a host"
                                                         : "between hosts";
    char verdict[sizeof choice.reasons + 128];
    snprintf(verdict, sizeof verdict, "%s, %s is chosen (%s)", class,
             choice.transport ? choice.transport->name : "no transport", choice.reasons);
    for (int i = 0; i < classes->count; i++)
        if (classes->verdicts[i] && strcmp(classes->verdicts[i], verdict) == 0)
            return;
    if (classes->count == CLASS_LIMIT)
        return;
    classes->verdicts[classes->count++] = strdup(verdict);
    plait_log("btl: %s, as for rank %d on %s and rank %d on %s", verdict, (int)a->place.name.rank,
              a->host_name, (int)b->place.name.rank, b->host_name);
}

/* Says whether the rank is a leader. */
static bool explain_rank(struct classes *classes, const struct leader *leaders, struct leader *rank)
{
    bool leads = true;
    int models = 0;
    explain_pair(classes, &rank->card, &rank->card);
    for (const struct leader *leader = leaders; leader; leader = leader->next) {
        bool near = leader->card.place.host == rank->card.place.host;
        if (!near && !leader->is_model)
            continue;
        explain_pair(classes, &leader->card, &rank->card);
        bool alike = are_alike(&leader->card, &rank->card);
        leads &= !(alike && near);
        models += alike && leader->is_model;
    }
    rank->is_model = models < MODELS_OF_A_KIND;
    return leads;
}

int plait_explain_transports(const struct plait_transport_set *loaded, int size,
                             plait_card_source *fetch)
{
    struct classes classes = {.loaded = loaded};
    struct leader *leaders = NULL, **end = &leaders;
    int error = PLAIT_OK;
    for (int rank = 0; rank < size && !error; rank++) {
        struct leader *next = calloc(1, sizeof *next);
        error = next ? fetch(rank, next->bytes, &next->card)
                     : plait_fail(PLAIT_ERR_NO_MEM, "no memory to explain the transports");
        if (error || !explain_rank(&classes, leaders, next)) {
            free(next);
            continue;
        }
        *end = next;
        end = &next->next;
    }
    while (leaders) {
        struct leader *rest = leaders->next;
        free(leaders);
        leaders = rest;
    }
    for (int i = 0; i < classes.count; i++)
        free(classes.verdicts[i]);
    return error;
}
