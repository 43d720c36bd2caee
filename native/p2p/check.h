/* The rules for the arguments of sends, receives and probes. */
#ifndef PLAIT_P2P_CHECK_H
#define PLAIT_P2P_CHECK_H

#include "comm/comm.h"
#include "layout/view.h"

/* What a procedure calls its arguments. */
struct plait_p2p_names {
    struct plait_view_names view;
    const char *tag;
};

extern const struct plait_p2p_names plait_p2p_plain_names;

int plait_p2p_refuse_dest(int dest, int tag, const struct plait_comm *comm,
                          const char *tag_name) PLAIT_COLD;
int plait_p2p_refuse_source(int source, int tag, const struct plait_comm *comm,
                            const char *tag_name) PLAIT_COLD;

PLAIT_INLINE bool plait_p2p_is_rank(int rank, const struct plait_comm *comm)
{
    return plait_likely((unsigned)rank < (unsigned)comm->peer_count);
}

PLAIT_INLINE int plait_p2p_check_send(const struct plait_view *view, int dest, int tag,
                                      const struct plait_comm *comm,
                                      const struct plait_p2p_names *names)
{
    if (plait_unlikely((!plait_p2p_is_rank(dest, comm) && dest != PLAIT_PROC_NULL) || tag < 0))
        return plait_p2p_refuse_dest(dest, tag, comm, names->tag);
    return plait_view_check(view, &names->view);
}

PLAIT_INLINE int plait_p2p_check_source(int source, int tag, const struct plait_comm *comm,
                                        const char *tag_name)
{
    if (plait_unlikely((!plait_p2p_is_rank(source, comm) && source != PLAIT_ANY_SOURCE &&
                        source != PLAIT_PROC_NULL) ||
                       (tag < 0 && tag != PLAIT_ANY_TAG)))
        return plait_p2p_refuse_source(source, tag, comm, tag_name);
    return PLAIT_OK;
}

PLAIT_INLINE int plait_p2p_check_recv(const struct plait_view *view, int source, int tag,
                                      const struct plait_comm *comm,
                                      const struct plait_p2p_names *names)
{
    int error = plait_p2p_check_source(source, tag, comm, names->tag);
    return error ? error : plait_view_check(view, &names->view);
}

#endif
