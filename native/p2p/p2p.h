/* Point-to-point procedures. A NULL status is MPI_STATUS_IGNORE. Requests and messages travel as
 * handles, because completion calls take arrays of them and the null handle is valid. */
#ifndef PLAIT_P2P_P2P_H
#define PLAIT_P2P_P2P_H

#include <stdint.h>

#include "comm/comm.h"
#include "layout/status.h"
#include "layout/view.h"

#define PLAIT_LARGEST_TAG INT32_MAX

/* Opens the transports. The runtime client must be running. */
int plait_p2p_start(void);

/* Lets new communicators have strands of their own, once threads may call MPI at the same time. */
void plait_p2p_allow_strands(void);

/* Says whether this rank can use the strand, and makes it ready if so. */
bool plait_p2p_open_strand(unsigned wanted);

/* Sends what is still queued or buffered, while everything above is still there. */
int plait_p2p_flush(void);

/* Lets go of other jobs. The transports stay open, but the process may end at any moment. */
void plait_p2p_pause(void);

/* Closes the transports. */
void plait_p2p_stop(void);

/* MPI_Rsend and its relatives are standard-mode sends. */
int plait_p2p_send(const struct plait_view *view, int dest, int tag, struct plait_comm *comm);
int plait_p2p_ssend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm);
int plait_p2p_bsend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm);
int plait_p2p_recv(const struct plait_view *view, int source, int tag, struct plait_comm *comm,
                   struct plait_status *status);

int plait_p2p_isend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                    int *request);
int plait_p2p_issend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                     int *request);
int plait_p2p_ibsend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                     int *request);
int plait_p2p_irecv(const struct plait_view *view, int source, int tag, struct plait_comm *comm,
                    int *handle);

int plait_p2p_send_init(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                        int *request);
int plait_p2p_ssend_init(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                         int *request);
int plait_p2p_bsend_init(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                         int *request);
int plait_p2p_recv_init(const struct plait_view *view, int source, int tag, struct plait_comm *comm,
                        int *request);

int plait_p2p_sendrecv(const struct plait_view *send, int dest, int sendtag,
                       const struct plait_view *recv, int source, int recvtag,
                       struct plait_comm *comm, struct plait_status *status);
int plait_p2p_sendrecv_replace(const struct plait_view *view, int dest, int sendtag, int source,
                               int recvtag, struct plait_comm *comm, struct plait_status *status);
int plait_p2p_isendrecv(const struct plait_view *send, int dest, int sendtag,
                        const struct plait_view *recv, int source, int recvtag,
                        struct plait_comm *comm, int *request);
int plait_p2p_isendrecv_replace(const struct plait_view *view, int dest, int sendtag, int source,
                                int recvtag, struct plait_comm *comm, int *request);

int plait_p2p_probe(int source, int tag, struct plait_comm *comm, struct plait_status *status);
int plait_p2p_iprobe(int source, int tag, struct plait_comm *comm, int *flag,
                     struct plait_status *status);
int plait_p2p_mprobe(int source, int tag, struct plait_comm *comm, int *message,
                     struct plait_status *status);
int plait_p2p_improbe(int source, int tag, struct plait_comm *comm, int *flag, int *message,
                      struct plait_status *status);
int plait_p2p_mrecv(const struct plait_view *view, int *message, struct plait_status *status);
int plait_p2p_imrecv(const struct plait_view *view, int *message, int *handle);

/* `buffer` may be MPI_BUFFER_AUTOMATIC. `buffer_addr` is where the detached address is stored. */
int plait_p2p_buffer_attach(void *buffer, int64_t size);
int plait_p2p_buffer_detach(void *buffer_addr, int64_t *size);
int plait_p2p_buffer_flush(void);

/* Blocking transfers for the engine's own protocols. Nothing is checked. */
int plait_p2p_send_on(enum plait_channel channel, const struct plait_view *view, int dest, int tag,
                      struct plait_comm *comm);
int plait_p2p_recv_on(enum plait_channel channel, const struct plait_view *view, int source,
                      int tag, struct plait_comm *comm);

#endif
