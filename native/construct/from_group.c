/* The members meet on a scaffold: a communicator that each makes alone, whose context is a hash of
 * the tag and the members. It carries only the messages that make the real one. */
#include "construct/from_group.h"

#include "base/hash.h"
#include "comm/argument.h"
#include "comm/errhandler.h"
#include "construct/construct.h"
#include "construct/context.h"

static int check_arguments(const char *stringtag, struct plait_errhandler *errhandler)
{
    if (plait_phase != PLAIT_PHASE_RUNNING)
        return plait_fail(PLAIT_ERR_OTHER, "MPI is not running; call MPI_Session_init first");
    int error = plait_argument_check_string(stringtag, "stringtag");
    if (!error && strnlen(stringtag, PLAIT_MAX_STRINGTAG_LEN + 1) > PLAIT_MAX_STRINGTAG_LEN)
        error = plait_fail(PLAIT_ERR_ARG, "stringtag is \"%.40s...\"; the limit is %d characters",
                           stringtag, PLAIT_MAX_STRINGTAG_LEN);
    return error || !errhandler ? error : plait_errhandler_check(errhandler, PLAIT_KIND_COMM);
}

static int make_scaffold(struct plait_group *group, const char *stringtag,
                         struct plait_errhandler *errhandler, struct plait_comm **out)
{
    uint64_t hash = (uint64_t)group->size;
    for (int rank = 0; rank < group->size; rank++) {
        struct plait_name name = plait_group_name(group, rank);
        hash = plait_hash_add(plait_hash_add(hash, name.job), (uint64_t)name.rank);
    }
    for (const char *letter = stringtag; *letter; letter++)
        hash = plait_hash_add(hash, (unsigned char)*letter);
    const struct plait_comm model = {
        .errhandler = errhandler ? errhandler
                                 : plait_object_find(PLAIT_ERRORS_ARE_FATAL, PLAIT_KIND_ERRHANDLER),
    };
    return plait_comm_make(&model, group, NULL, hash - hash % PLAIT_CHANNEL_COUNT, out);
}

static int make_intracomm(struct plait_group *group, const char *argument, const char *stringtag,
                          struct plait_errhandler *errhandler, struct plait_comm **newcomm)
{
    if (group->rank == PLAIT_UNDEFINED)
        return plait_fail(PLAIT_ERR_GROUP,
                          "%s does not have this process in it; only members make this call",
                          argument);
    struct plait_comm *scaffold;
    int error = make_scaffold(group, stringtag, errhandler, &scaffold);
    if (error)
        return error;
    error = plait_comm_create_group(scaffold, group, 0, newcomm);
    plait_comm_free(&scaffold);
    return error;
}

int plait_comm_create_from_group(struct plait_group *group, const char *stringtag,
                                 struct plait_info *info, struct plait_errhandler *errhandler,
                                 struct plait_comm **newcomm)
{
    *newcomm = NULL;
    int error = check_arguments(stringtag, errhandler);
    if (error || group->size == 0)
        return error;
    error = make_intracomm(group, "group", stringtag, errhandler, newcomm);
    return error ? error : plait_comm_set_info(*newcomm, info);
}

static int check_leader(const struct plait_group *group, int leader, const char *side)
{
    if (!group)
        return plait_fail(PLAIT_ERR_GROUP, "%s_group is no group; at the local leader it must be",
                          side);
    if (leader < 0 || leader >= group->size)
        return plait_fail(PLAIT_ERR_RANK, "%s_leader is %d; %s_group has ranks 0 to %d", side,
                          leader, side, group->size - 1);
    return PLAIT_OK;
}

/* A scaffold for the two leaders alone. */
static int make_bridge(const struct plait_group *local_group,
                       const struct plait_group *remote_group, int remote_leader,
                       const char *stringtag, struct plait_comm **out)
{
    int error = check_leader(remote_group, remote_leader, "remote");
    if (error)
        return error;
    struct plait_name own = plait_group_name(local_group, local_group->rank);
    struct plait_name other = plait_group_name(remote_group, remote_leader);
    if (plait_group_rank_of(local_group, other) != PLAIT_UNDEFINED)
        return plait_fail(PLAIT_ERR_GROUP, "the remote leader is in local_group; the two groups "
                                           "must have no process in common");
    bool first = plait_name_precedes(own, other);
    const struct plait_name names[] = {first ? own : other, first ? other : own};
    struct plait_group *pair;
    error = plait_group_from_names(names, 2, &pair);
    if (error)
        return error;
    error = make_scaffold(pair, stringtag, NULL, out);
    plait_object_release(&pair->object);
    return error;
}

static int link_groups(struct plait_comm *local, int local_leader,
                       const struct plait_group *remote_group, int remote_leader,
                       const char *stringtag, struct plait_comm **newintercomm)
{
    struct plait_comm *bridge = NULL;
    int fault = PLAIT_OK;
    char description[PLAIT_MAX_ERROR_STRING];
    if (local->rank == local_leader)
        fault = make_bridge(local->group, remote_group, remote_leader, stringtag, &bridge);
    if (fault)
        plait_argument_copy_string(description, sizeof description, plait_error_text());
    /* Even without a bridge: that is how the leader's group learns of its fault. */
    int other = bridge ? 1 - bridge->rank : 0;
    int error = plait_intercomm_create(local, local_leader, bridge, other, 0, newintercomm);
    if (bridge)
        plait_comm_free(&bridge);
    return fault ? plait_fail(fault, "%s", description) : error;
}

int plait_intercomm_create_from_groups(struct plait_group *local_group, int local_leader,
                                       struct plait_group *remote_group, int remote_leader,
                                       const char *stringtag, struct plait_info *info,
                                       struct plait_errhandler *errhandler,
                                       struct plait_comm **newintercomm)
{
    *newintercomm = NULL;
    int error = check_arguments(stringtag, errhandler);
    if (error || local_group->size == 0 || (remote_group && remote_group->size == 0))
        return error;
    struct plait_comm *local = NULL;
    error = check_leader(local_group, local_leader, "local");
    if (!error)
        error = make_intracomm(local_group, "local_group", stringtag, errhandler, &local);
    if (error)
        return error;
    error = link_groups(local, local_leader, remote_group, remote_leader, stringtag, newintercomm);
    plait_comm_free(&local);
    return error ? error : plait_comm_set_info(*newintercomm, info);
}
