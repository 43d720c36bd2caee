#include "runtime/daemon/office.h"

#include "base/error.h"
#include "runtime/daemon/errands.h"
#include "runtime/wire/errand.h"

static void on_pool(void *state, const struct plait_message *message)
{
    struct plait_office *office = state;
    struct plait_message own = *message;
    own.to = PLAIT_NODE_HEAD;
    if (message->type == PLAIT_MESSAGE_OUTCOME || message->type == PLAIT_MESSAGE_WITHDRAW)
        plait_errands_route(office->tree, own);
    else
        plait_tree_send(office->tree, own, NULL);
}

int plait_office_join(struct plait_office *office, const char *address)
{
    office->address = address;
    office->tenant = plait_tenant_join(office->tree->loop, address, on_pool, office);
    return office->tenant ? PLAIT_OK : PLAIT_ERR_OTHER;
}

int plait_office_lease(struct plait_office *office, struct plait_plan *plan)
{
    int error = plait_office_join(office, plan->pool), number = 0;
    if (!error)
        error = plait_tenant_enrol(office->tenant, plan->demand, &plan->hosts, &number);
    if (plan->parent)
        plan->style.job = number;
    return error;
}

static int found_pool(struct plait_office *office)
{
    if (!office->pool)
        office->pool =
            plait_pool_found(office->tree->loop, office->hosts, office->map, on_pool, office);
    return office->pool ? PLAIT_OK : PLAIT_ERR_OTHER;
}

static int carry_out(struct plait_office *office, const struct plait_message *errand,
                     const struct plait_words *variables)
{
    if (office->vacated)
        return plait_fail(PLAIT_ERR_OTHER, "the job is ending");
    if (!office->tenant && found_pool(office))
        return PLAIT_ERR_OTHER;
    if (errand->number == PLAIT_ERRAND_SPAWN)
        return plait_brood_start(
            &office->brood, errand,
            office->tenant ? office->address : plait_pool_address(office->pool), variables);
    if (office->tenant)
        return plait_tenant_ask(office->tenant, errand);
    plait_pool_ask(office->pool, errand);
    return PLAIT_OK;
}

void plait_office_serve(struct plait_office *office, const struct plait_message *errand,
                        const struct plait_words *variables)
{
    int error = carry_out(office, errand, variables);
    if (error)
        plait_outcome_fail(office->tree, errand->job, error);
}

void plait_office_vacate(struct plait_office *office)
{
    if (office->tenant)
        plait_tenant_leave(office->tenant);
    if (office->pool)
        plait_pool_vacate(office->pool);
    office->vacated = true;
}

void plait_office_init(struct plait_office *office, struct plait_tree *tree,
                       const struct plait_hosts *hosts, const struct plait_map *map)
{
    *office = (struct plait_office){.tree = tree, .hosts = hosts, .map = map};
    plait_brood_init(&office->brood, tree);
}

void plait_office_release(struct plait_office *office)
{
    if (office->tenant)
        plait_tenant_destroy(office->tenant);
    if (office->pool)
        plait_pool_destroy(office->pool);
}
