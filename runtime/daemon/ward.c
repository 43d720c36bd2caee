#include "runtime/daemon/ward.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/process/timer.h"

/* For ranks to tell of a disconnect that their parent had left when it failed. */
enum { ORPHAN_MS = 200 };

bool plait_ward_is_connected(const struct plait_ward *ward)
{
    return !ward->detached || ward->detached < ward->plan->map.size;
}

static void on_orphaned(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct plait_ward *ward = state;
    if (plait_ward_is_connected(ward))
        plait_tree_fail(ward->tree, 1,
                        "the ranks were ended with the parents that they were connected to");
}

static void on_message(void *state, const struct plait_message *message)
{
    struct plait_ward *ward = state;
    struct plait_message order = {.type = message->type, .number = message->number};
    if (message->type == PLAIT_MESSAGE_SIGNAL)
        order.to = PLAIT_NODE_ALL;
    if (message->type == PLAIT_MESSAGE_ORPHAN)
        plait_timer_set(ward->orphaned, ORPHAN_MS);
    else
        plait_tree_send(ward->tree, order, NULL);
}

static void on_closed(void *state, const char *why)
{
    (void)why;
    struct plait_ward *ward = state;
    plait_cord_destroy(ward->cord);
    ward->cord = NULL;
    on_message(ward, &(struct plait_message){.type = PLAIT_MESSAGE_DISMISS, .number = SIGKILL});
}

void plait_ward_init(struct plait_ward *ward, struct plait_tree *tree,
                     const struct plait_plan *plan)
{
    static const struct plait_cord_calls calls = {on_message, on_closed};
    *ward = (struct plait_ward){.tree = tree, .plan = plan};
    if (!plan->parent)
        return;
    ward->cord = plait_cord_adopt(tree->loop, STDIN_FILENO, &calls, ward);
    ward->orphaned = plait_must(evtimer_new(tree->loop, on_orphaned, ward));
}

void plait_ward_release(struct plait_ward *ward)
{
    if (ward->cord)
        plait_cord_destroy(ward->cord);
    if (ward->orphaned)
        event_free(ward->orphaned);
}

void plait_ward_announce(struct plait_ward *ward)
{
    if (!ward->cord)
        return;
    const struct plait_map *map = &ward->plan->map;
    struct plait_writer words = {0};
    for (int app = 0, rank = 0; app < ward->plan->app_count; app++) {
        int first = rank;
        while (rank < map->size && map->seats[rank].app == app)
            rank++;
        plait_writer_number(&words, rank - first);
    }
    plait_cord_tell(ward->cord, (struct plait_message){.type = PLAIT_MESSAGE_OUTCOME}, &words);
}

void plait_ward_finish(struct plait_ward *ward, const char *why)
{
    if (!ward->cord || ward->finished)
        return;
    ward->finished = true;
    struct plait_writer words = {0};
    plait_writer_word(&words, why ? why : "the new processes ended without calling MPI_Init");
    plait_cord_tell(
        ward->cord,
        (struct plait_message){.type = PLAIT_MESSAGE_OUTCOME, .number = PLAIT_ERR_SPAWN}, &words);
}
