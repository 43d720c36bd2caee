#include "comm/comm.h"

#include "comm/argument.h"
#include "comm/attribute.h"
#include "comm/errhandler.h"
#include "comm/info.h"
#include "comm/topology_data.h"
#include "runtime/client/client.h"

/* These two never reach another job, so every job can use the same. */
enum { WORLD_CONTEXT = 0, SELF_CONTEXT = PLAIT_CHANNEL_COUNT };

static const char *const assertion_keys[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};
enum { ASSERTION_COUNT = plait_countof(assertion_keys) };

static struct plait_comm world, self;

const struct plait_comm_host *plait_comm_host;

unsigned plait_comm_strand_limit = 1;
static int strand_loads[PLAIT_STRAND_LIMIT]; /* communicators in each, from 1 on */

static unsigned propose_strand(void)
{
    unsigned best = 0;
    for (unsigned strand = 1; strand < plait_comm_strand_limit; strand++)
        if (!best || strand_loads[strand] < strand_loads[best])
            best = strand;
    return best;
}

unsigned plait_comm_proposed_strand(const struct plait_comm *comm)
{
    return comm->context / PLAIT_CHANNEL_COUNT % PLAIT_STRAND_LIMIT;
}

int plait_comm_move_to_strand(struct plait_comm *comm, unsigned strand)
{
    struct plait_group *group, *peers;
    int error = plait_group_copy_for_strand(comm->group, strand, &group);
    if (error)
        return error;
    if (!comm->is_inter) {
        peers = group;
        plait_object_retain(&group->object);
    } else {
        error = plait_group_copy_for_strand(comm->peers, strand, &peers);
    }
    if (error) {
        plait_object_release(&group->object);
        return error;
    }
    plait_object_release(&comm->group->object);
    plait_object_release(&comm->peers->object);
    comm->group = group;
    comm->peers = peers;
    comm->object.strand = (uint8_t)strand;
    strand_loads[strand]++;
    return PLAIT_OK;
}

/* The ranks of a job take turns along one run of numbers, which starts at the job's random id. */
uint64_t plait_comm_mint_context(void)
{
    static uint64_t minted;
    const struct plait_job *job = plait_client_job();
    uint64_t context;
    do {
        uint64_t serial = minted++ * (uint64_t)job->size + (uint64_t)job->self.name.rank;
        context = (job->self.name.job + serial) * PLAIT_STRAND_LIMIT * PLAIT_CHANNEL_COUNT;
    } while (context == WORLD_CONTEXT);
    return context + (uint64_t)propose_strand() * PLAIT_CHANNEL_COUNT;
}

static void set_up(struct plait_comm *comm, struct plait_group *group, struct plait_group *remote,
                   uint64_t context, struct plait_errhandler *errhandler)
{
    /* The name is most of the structure, and only its first byte matters. */
    memset(&comm->context, 0,
           offsetof(struct plait_comm, name) + 1 - offsetof(struct plait_comm, context));
    comm->context = context;
    comm->rank = group->rank;
    comm->size = group->size;
    comm->is_inter = remote != NULL;
    comm->group = group;
    comm->peers = remote ? remote : group;
    comm->peer_count = comm->peers->size;
    comm->errhandler = errhandler;
    plait_object_retain(&group->object);
    plait_object_retain(&comm->peers->object);
    plait_object_retain(&errhandler->object);
}

static void tear_down(struct plait_comm *comm)
{
    plait_topology_release(comm->topology);
    plait_object_release(&comm->errhandler->object);
    plait_object_release(&comm->peers->object);
    plait_object_release(&comm->group->object);
}

static void destroy_comm(struct plait_object *object)
{
    struct plait_comm *comm = plait_container_of(object, struct plait_comm, object);
    if (comm->spans_jobs)
        plait_comm_host->release(comm);
    strand_loads[object->strand] -= object->strand != 0;
    tear_down(comm);
    free(comm);
}

int plait_comm_make(const struct plait_comm *parent, struct plait_group *group,
                    struct plait_group *remote, uint64_t context, struct plait_comm **out)
{
    struct plait_comm *comm = malloc(sizeof *comm);
    if (!comm)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for another communicator; free some");
    int error = plait_object_register(&comm->object, PLAIT_KIND_COMM, destroy_comm);
    if (error) {
        free(comm);
        return error;
    }
    group = plait_group_origin(group);
    remote = remote ? plait_group_origin(remote) : NULL;
    set_up(comm, group, remote, context, parent->errhandler);
    if (plait_group_has_guests(group) || (remote && plait_group_has_guests(remote))) {
        error = plait_comm_host->hold(comm);
        if (error) {
            plait_object_release(&comm->object);
            return error;
        }
        comm->spans_jobs = true;
    }
    plait_object_give(&comm->object);
    *out = comm;
    return PLAIT_OK;
}

static int predefine(struct plait_comm *comm, int handle, const char *name, struct plait_name first,
                     int size)
{
    struct plait_group *group;
    int error = plait_group_from_stride(first, 1, size, &group);
    if (error)
        return error;
    set_up(comm, group, NULL, comm == &world ? WORLD_CONTEXT : SELF_CONTEXT,
           plait_object_find(PLAIT_ERRORS_ARE_FATAL, PLAIT_KIND_ERRHANDLER));
    plait_object_release(&group->object);
    plait_object_predefine(&comm->object, PLAIT_KIND_COMM, handle);
    return plait_comm_set_name(comm, name);
}

static void undefine(struct plait_comm *comm)
{
    plait_object_unregister(&comm->object);
    tear_down(comm);
}

int plait_comm_start_world(void)
{
    const struct plait_job *job = plait_client_job();
    struct plait_name own = job->self.name, first = {own.job, 0};
    int error = predefine(&world, PLAIT_COMM_WORLD, "MPI_COMM_WORLD", first, job->size);
    if (error)
        return error;
    error = predefine(&self, PLAIT_COMM_SELF, "MPI_COMM_SELF", own, 1);
    if (error)
        undefine(&world);
    return error;
}

void plait_comm_stop_world(void)
{
    undefine(&self);
    undefine(&world);
}

int plait_comm_free(struct plait_comm **comm)
{
    struct plait_object *object = &(*comm)->object;
    if (plait_object_is_predefined(object))
        return plait_fail(PLAIT_ERR_COMM, "comm is %s; free only what you created",
                          *comm == &world ? "MPI_COMM_WORLD" : "MPI_COMM_SELF");
    int error = plait_attribute_delete_all(object, &(*comm)->attributes);
    if (!error && (*comm)->detach_buffer)
        (*comm)->detach_buffer(*comm);
    if (!error)
        error = plait_object_free_handle(object, "comm");
    if (!error)
        *comm = NULL;
    return error;
}

const char *plait_comm_label(const struct plait_comm *comm)
{
    return comm->name[0] ? comm->name : "the communicator";
}

int plait_comm_check_intra(const struct plait_comm *comm, const char *argument)
{
    if (comm->is_inter)
        return plait_fail(PLAIT_ERR_COMM,
                          "%s is an intercommunicator; it must be an intracommunicator, such as "
                          "MPI_Intercomm_merge makes",
                          argument);
    return PLAIT_OK;
}

int plait_comm_check_inter(const struct plait_comm *comm, const char *argument)
{
    if (!comm->is_inter)
        return plait_fail(PLAIT_ERR_COMM, "%s must be an intercommunicator; %s has no remote group",
                          argument, plait_comm_label(comm));
    return PLAIT_OK;
}

int plait_comm_check_rank(const struct plait_comm *comm, int rank, const char *argument)
{
    if (rank < 0 || rank >= comm->size)
        return plait_fail(PLAIT_ERR_RANK, "%s is %d; %s has ranks 0 to %d", argument, rank,
                          plait_comm_label(comm), comm->size - 1);
    return PLAIT_OK;
}

int plait_comm_size(struct plait_comm *comm, int *size)
{
    *size = comm->size;
    return PLAIT_OK;
}

int plait_comm_rank(struct plait_comm *comm, int *rank)
{
    *rank = comm->rank;
    return PLAIT_OK;
}

int plait_comm_group(struct plait_comm *comm, struct plait_group **group)
{
    *group = plait_group_share(comm->group);
    return PLAIT_OK;
}

int plait_comm_test_inter(struct plait_comm *comm, int *flag)
{
    *flag = comm->is_inter;
    return PLAIT_OK;
}

int plait_comm_remote_size(struct plait_comm *comm, int *size)
{
    int error = plait_comm_check_inter(comm, "comm");
    if (!error)
        *size = comm->peer_count;
    return error;
}

int plait_comm_remote_group(struct plait_comm *comm, struct plait_group **group)
{
    int error = plait_comm_check_inter(comm, "comm");
    if (!error)
        *group = plait_group_share(comm->peers);
    return error;
}

int plait_comm_compare(struct plait_comm *comm1, struct plait_comm *comm2, int *result)
{
    int local, remote;
    plait_group_compare(comm1->group, comm2->group, &local);
    plait_group_compare(comm1->peers, comm2->peers, &remote);
    if (comm1 == comm2)
        *result = PLAIT_IDENT;
    else if (local == PLAIT_UNEQUAL || remote == PLAIT_UNEQUAL)
        *result = PLAIT_UNEQUAL;
    else
        *result = local == PLAIT_IDENT && remote == PLAIT_IDENT ? PLAIT_CONGRUENT : PLAIT_SIMILAR;
    return PLAIT_OK;
}

int plait_comm_set_name(struct plait_comm *comm, const char *comm_name)
{
    int error = plait_argument_check_string(comm_name, "comm_name");
    if (error)
        return error;
    int length = plait_argument_copy_string(comm->name, sizeof comm->name, comm_name);
    while (length > 0 && comm->name[length - 1] == ' ')
        comm->name[--length] = '\0';
    return PLAIT_OK;
}

int plait_comm_get_name(struct plait_comm *comm, char *comm_name, int *resultlen)
{
    *resultlen = plait_argument_copy_string(comm_name, sizeof comm->name,
                                            comm ? comm->name : "MPI_COMM_NULL");
    return PLAIT_OK;
}

/* A hint that is unknown, or whose value is, is ignored, as the standard asks. */
int plait_comm_set_info(struct plait_comm *comm, struct plait_info *info)
{
    for (int i = 0; info && i < ASSERTION_COUNT; i++) {
        const char *value = plait_info_lookup(info, assertion_keys[i]);
        if (value && strcmp(value, "true") == 0)
            comm->assertions |= 1U << i;
        else if (value && strcmp(value, "false") == 0)
            comm->assertions &= ~(1U << i);
    }
    return PLAIT_OK;
}

int plait_comm_get_info(struct plait_comm *comm, struct plait_info **info_used)
{
    const char *pairs[ASSERTION_COUNT + 1][2] = {
        [ASSERTION_COUNT] = {"mpi_memory_alloc_kinds", PLAIT_MEMORY_ALLOC_KINDS}};
    for (int i = 0; i < ASSERTION_COUNT; i++) {
        pairs[i][0] = assertion_keys[i];
        pairs[i][1] = comm->assertions & (1U << i) ? "true" : "false";
    }
    return plait_info_from_pairs(pairs, ASSERTION_COUNT + 1, info_used);
}
