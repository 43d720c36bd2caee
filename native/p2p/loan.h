/* One copy instead of two between ranks of a host: an offer says where its data lie, and the
 * receiver may fetch them itself. Data in the shared heap it reads like its own. For others it asks
 * the kernel, but only while that measures quicker than the transport: it is where the two
 * processors share no cache and the data have not changed since they were last read. */
#ifndef PLAIT_P2P_LOAN_H
#define PLAIT_P2P_LOAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "layout/view.h"

struct plait_peer;

/* All zeros if nothing is lent. */
struct plait_loan {
    uint64_t where;   /* an offset in the job's shared file; with `pid`, the sender's address */
    uint64_t witness; /* the address of the sender's name: a pid may mean another process here */
    int64_t pid;
};

/* What is known of loans between this rank and a peer. All zeros at first. */
struct plait_lending {
    struct plait_loan_window {
        char *base;
        uint64_t start, size;
    } windows[4]; /* onto the shared file; the last used first */

    int64_t transport_cost, kernel_cost, least_kernel_cost; /* nanoseconds for a KiB */
    unsigned loans, trials_left;
    enum { PLAIT_KERNEL_UNTRIED, PLAIT_KERNEL_READS, PLAIT_KERNEL_REFUSES } kernel;
    bool times_transport;

    unsigned sends, offers_left;
};

void plait_loans_start(void);
void plait_lending_end(struct plait_lending *lending);

/* Whether these data cannot be lent from the shared heap, but a copy of them could. */
bool plait_loan_would_gain(const struct plait_view *view);

/* Describes the data of a send. One that could go eagerly is lent only where that is likely to be
 * quicker; it then waits for its receive. */
struct plait_loan plait_loan_offer(struct plait_peer *peer, const struct plait_view *view,
                                   bool could_be_eager);

/* Tells the sender's side that the receiver has fetched a loan. */
void plait_loan_was_taken(struct plait_peer *peer);

/* The lent data, valid until the next call; or NULL unless they are in the shared file. */
const void *plait_loan_map(struct plait_peer *peer, const struct plait_loan *loan, int64_t bytes);

/* Copies the lent data through the kernel, or says that the transport should bring them. */
bool plait_loan_read(struct plait_peer *peer, const struct plait_loan *loan, void *to,
                     int64_t bytes);

/* Reports a piece that came through the transport while `times_transport` was set. */
void plait_loan_note_piece(struct plait_peer *peer, int64_t bytes, int64_t nanoseconds);

#endif
