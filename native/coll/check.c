#include "coll/check.h"

#include <inttypes.h>
#include <stdio.h>

/* No data lie below this address: one that does is an offset from a null pointer. */
#define LOWEST_ADDRESS 4096

const struct plait_split_names plait_coll_send_names = {{"sendbuf", "sendcount", "sendtype"}, NULL};
const struct plait_split_names plait_coll_recv_names = {{"recvbuf", "recvcount", "recvtype"}, NULL};
const struct plait_split_names plait_coll_sendv_names = {{"sendbuf", "sendcounts", "sendtype"},
                                                         "displs"};
const struct plait_split_names plait_coll_recvv_names = {{"recvbuf", "recvcounts", "recvtype"},
                                                         "displs"};
const struct plait_view_names plait_coll_operand_names = {"sendbuf", "count", "datatype"};
const struct plait_view_names plait_coll_result_names = {"recvbuf", "count", "datatype"};

int plait_coll_refuse_root(int root, const struct plait_comm *comm)
{
    if (comm->is_inter)
        return plait_fail(PLAIT_ERR_ROOT,
                          "root is %d; it must be MPI_ROOT, MPI_PROC_NULL or a rank of the remote "
                          "group of %s, 0 to %d",
                          root, plait_comm_label(comm), comm->peer_count - 1);
    return plait_fail(PLAIT_ERR_ROOT, "root is %d; %s has ranks 0 to %d", root,
                      plait_comm_label(comm), comm->size - 1);
}

int plait_coll_refuse_alias(void)
{
    return plait_fail(PLAIT_ERR_BUFFER, "sendbuf and recvbuf hold this rank's data at the same "
                                        "address; use separate buffers, or MPI_IN_PLACE");
}

static int check_array(struct plait_ints array, int length, const char *name)
{
    if (length > 0 && !array.data)
        return plait_fail(PLAIT_ERR_ARG, "%s is NULL; it must be an array of %d", name, length);
    return PLAIT_OK;
}

int plait_coll_check_counts(struct plait_ints counts, int length, const char *name, int64_t *sum)
{
    int error = check_array(counts, length, name);
    if (error)
        return error;
    int64_t total = 0;
    for (int i = 0; i < length; i++) {
        int64_t count = plait_ints_at(counts, i);
        if (count < 0)
            return plait_fail(PLAIT_ERR_COUNT, "%s[%d] is %" PRId64 "; it must be 0 or more", name,
                              i, count);
        if (__builtin_add_overflow(total, count, &total))
            return plait_fail(PLAIT_ERR_COUNT,
                              "%s[%d] is %" PRId64 "; the counts must add up to less than 2^63",
                              name, i, count);
    }
    *sum = total;
    return PLAIT_OK;
}

static int check_repeated(const struct plait_view *block, int count,
                          const struct plait_view_names *names)
{
    struct plait_view whole = *block;
    if (whole.type && whole.count > 0 && __builtin_mul_overflow(block->count, count, &whole.count))
        return plait_fail(PLAIT_ERR_COUNT,
                          "%s is %" PRId64 "; %d such blocks must have less than 2^63 items",
                          names->count, block->count, count);
    int error = plait_view_check(&whole, names);
    if (plait_likely(!error) || count < 2 || !whole.type || whole.count <= 0)
        return error;
    return plait_fail(error, "%s (that is for %d blocks of %" PRId64 ")", plait_error_text(), count,
                      block->count);
}

/* Describes the fault again, now naming the entries of the arrays. */
static PLAIT_COLD int refuse_block(const struct plait_view *block, int index, bool typed,
                                   const struct plait_split_names *names)
{
    char buffer[64], count[32], type[32];
    snprintf(buffer, sizeof buffer, "%s at %s[%d]", names->view.buffer, names->displacements,
             index);
    snprintf(count, sizeof count, "%s[%d]", names->view.count, index);
    snprintf(type, sizeof type, "%s[%d]", names->view.type, index);
    return plait_view_check_fully(
        block, &(struct plait_view_names){buffer, count, typed ? type : names->view.type});
}

static int check_block(const struct plait_split *split, int index,
                       const struct plait_split_names *names)
{
    if (plait_ints_at(split->listed->counts, index) == 0)
        return PLAIT_OK;

    int64_t displacement = plait_ints_at(split->listed->displacements, index), bytes;
    if (!split->typed && __builtin_mul_overflow(displacement, split->view.type->extent, &bytes))
        return plait_fail(PLAIT_ERR_ARG,
                          "%s[%d] is %" PRId64 "; so many extents must be less than 2^63 bytes",
                          names->displacements, index, displacement);

    struct plait_view block = plait_split_listed_block(split, index);
    if (!block.memory && (uintptr_t)block.base < LOWEST_ADDRESS)
        block.base = NULL;
    if (plait_view_check(&block, &names->view))
        return refuse_block(&block, index, split->typed, names);
    return PLAIT_OK;
}

static int check_listed(const struct plait_split *split, int count,
                        const struct plait_split_names *names)
{
    /* An empty view shows MPI_IN_PLACE and a bad datatype, even if all blocks are empty. */
    struct plait_view empty = split->view;
    if (split->typed)
        empty.type = plait_view_of_bytes(NULL, 0).type;
    if (!empty.type)
        return plait_view_check_fully(&empty, &names->view);
    empty.count = 0;

    int64_t sum;
    int error = plait_view_check(&empty, &names->view);
    if (!error)
        error = plait_coll_check_counts(split->listed->counts, count, names->view.count, &sum);
    if (!error)
        error = check_array(split->listed->displacements, count, names->displacements);
    if (!error && split->typed)
        error = check_array(split->listed->types, count, names->view.type);
    for (int i = 0; !error && i < count; i++)
        error = check_block(split, i, names);
    return error;
}

int plait_coll_check_split(const struct plait_split *split, int count,
                           const struct plait_split_names *names)
{
    return split->listed ? check_listed(split, count, names)
                         : check_repeated(&split->view, count, &names->view);
}

int plait_coll_check_send_blocks(const struct plait_split *send, int count)
{
    struct plait_split_names names = {{"sendbuf", send->listed ? "sendcounts" : "sendcount",
                                       send->typed ? "sendtypes" : "sendtype"},
                                      "sdispls"};
    return plait_coll_check_split(send, count, &names);
}

int plait_coll_check_recv_blocks(const struct plait_split *recv, int count)
{
    struct plait_split_names names = {{"recvbuf", recv->listed ? "recvcounts" : "recvcount",
                                       recv->typed ? "recvtypes" : "recvtype"},
                                      "rdispls"};
    return plait_coll_check_split(recv, count, &names);
}
