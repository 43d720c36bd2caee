#include "runtime/daemon/errands.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/wire/registry.h"

struct errand {
    struct plait_list list;
    struct plait_tree *tree;
    struct plait_cord *cord;
    uint64_t name;
    int rank;
};

static void on_closed(void *state, const char *why)
{
    (void)why;
    struct errand *errand = state;
    plait_cord_destroy(errand->cord);
    plait_list_remove(&errand->list);
    free(errand);
}

static void on_question(void *state, const struct plait_message *message)
{
    struct errand *errand = state;
    plait_tree_send(errand->tree,
                    (struct plait_message){.type = PLAIT_MESSAGE_ERRAND,
                                           .rank = errand->rank,
                                           .number = message->number,
                                           .job = errand->name,
                                           .data = message->data,
                                           .size = message->size},
                    NULL);
}

void plait_errands_open(struct plait_errands *errands, int socket, int rank)
{
    static const struct plait_cord_calls calls = {on_question, on_closed};
    struct errand *errand = plait_must(malloc(sizeof *errand));
    *errand = (struct errand){
        .tree = errands->tree,
        .cord = plait_cord_adopt(errands->tree->loop, socket, &calls, errand),
        .name = (uint64_t)errands->tree->branch.self << 32 | errands->count++,
        .rank = rank,
    };
    plait_list_append(&errands->open, &errand->list);
}

void plait_errands_answer(struct plait_errands *errands, const struct plait_message *outcome)
{
    plait_list_each (link, &errands->open) {
        struct errand *errand = plait_container_of(link, struct errand, list);
        if (errand->name == outcome->job)
            plait_cord_send(errand->cord, outcome);
    }
}

void plait_errands_withdraw(const struct plait_message *message)
{
    struct plait_reader reader = plait_message_read(message);
    const char *service = plait_reader_word(&reader);
    plait_registry_withdraw(PLAIT_SHELF_SERVICES, service, plait_reader_word(&reader));
}

void plait_errands_init(struct plait_errands *errands, struct plait_tree *tree)
{
    *errands = (struct plait_errands){.tree = tree, .open = PLAIT_LIST_EMPTY(errands->open)};
}

void plait_errands_release(struct plait_errands *errands)
{
    plait_list_each (link, &errands->open)
        on_closed(plait_container_of(link, struct errand, list), NULL);
}

void plait_errands_route(struct plait_tree *tree, struct plait_message message)
{
    message.to = (int32_t)(message.job >> 32);
    plait_tree_send(tree, message, NULL);
}

void plait_outcome_route(struct plait_tree *tree, struct plait_message outcome)
{
    outcome.type = PLAIT_MESSAGE_OUTCOME;
    plait_errands_route(tree, outcome);
}

void plait_outcome_fail(struct plait_tree *tree, uint64_t errand, int error)
{
    const char *text = plait_error_text();
    plait_outcome_route(
        tree, (struct plait_message){
                  .number = error, .job = errand, .data = text, .size = strlen(text) + 1});
}
