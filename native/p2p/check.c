#include "p2p/check.h"

#include "p2p/p2p.h"

const struct plait_p2p_names plait_p2p_plain_names = {{"buf", "count", "datatype"}, "tag"};

static int refuse_rank(const char *argument, int rank, const struct plait_comm *comm)
{
    return plait_fail(PLAIT_ERR_RANK, "%s is %d; %s%s has ranks 0 to %d", argument, rank,
                      comm->is_inter ? "the remote group of " : "", plait_comm_label(comm),
                      comm->peer_count - 1);
}

int plait_p2p_refuse_dest(int dest, int tag, const struct plait_comm *comm, const char *tag_name)
{
    if (!plait_p2p_is_rank(dest, comm) && dest != PLAIT_PROC_NULL)
        return refuse_rank("dest", dest, comm);
    return plait_fail(PLAIT_ERR_TAG, "%s is %d; it must be 0 to %d", tag_name, tag,
                      PLAIT_LARGEST_TAG);
}

int plait_p2p_refuse_source(int source, int tag, const struct plait_comm *comm,
                            const char *tag_name)
{
    if (tag >= 0 || tag == PLAIT_ANY_TAG)
        return refuse_rank("source", source, comm);
    return plait_fail(PLAIT_ERR_TAG, "%s is %d; it must be 0 to %d, or MPI_ANY_TAG", tag_name, tag,
                      PLAIT_LARGEST_TAG);
}
