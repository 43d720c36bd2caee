/* A collective algorithm is written once, as a schedule: rounds of transfers and local steps, which
 * the blocking, nonblocking and persistent forms all run.
 *
 * Steps start in the order given; local steps finish at once, and a fence waits for every transfer
 * before it. Transfers between two ranks match in order. No step may write to what an unfinished
 * transfer reads or writes, or read what one writes. Adding a step cannot fail: a fault is kept
 * and returned by plait_schedule_run. Views are copied, and held as long as needed.
 *
 * In the blocking form, leading steps that can finish at once do so as they are added, which
 * spares short collectives the bookkeeping. So a buffer must be ready when its step is added. */
#ifndef PLAIT_COLL_SCHEDULE_H
#define PLAIT_COLL_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

#include "coll/team.h"
#include "layout/op.h"
#include "layout/view.h"

enum plait_form { PLAIT_FORM_BLOCKING, PLAIT_FORM_NONBLOCKING, PLAIT_FORM_PERSISTENT };

struct plait_schedule;

/* Takes the communicator's next collective tag, so check the arguments first. NULL, with the fault
 * described, if there is no memory. `op` is what the reducing steps apply, or NULL. */
struct plait_schedule *plait_schedule_begin(struct plait_comm *comm, struct plait_op *op,
                                            enum plait_form form);

/* Makes a message that is shorter than its buffer a fault, as it always is with an operation. */
void plait_schedule_set_exact(struct plait_schedule *schedule, bool exact);

/* On an intercommunicator ranks name the remote group, except while `local` is set. */
void plait_schedule_set_local(struct plait_schedule *schedule, bool local);

/* Ranks name those of a part of the group, until this is called with NULL. */
void plait_schedule_set_team(struct plait_schedule *schedule, const struct plait_team *team);

/* Memory for `count` items of `type`, which lasts as long as the schedule. */
struct plait_view plait_schedule_scratch(struct plait_schedule *schedule, int64_t count,
                                         struct plait_datatype *type);

/* `rank` may be this process, or PLAIT_PROC_NULL for no transfer. */
void plait_schedule_send(struct plait_schedule *schedule, const struct plait_view *view, int rank);
void plait_schedule_recv(struct plait_schedule *schedule, const struct plait_view *view, int rank);

/* A send that no fence waits for but plait_schedule_settle, which must follow. */
void plait_schedule_send_ahead(struct plait_schedule *schedule, const struct plait_view *view,
                               int rank);
void plait_schedule_settle(struct plait_schedule *schedule);

/* By the next fence, out = message op operand, or the other way round. Where it can, it reduces
 * each fragment as it arrives. `out` may be the same buffer as `operand`. */
void plait_schedule_recv_reduce(struct plait_schedule *schedule, const struct plait_view *operand,
                                const struct plait_view *out, int rank, bool message_is_left);

/* Sends `operand` and then does the same, if it can leave at once. Otherwise it adds nothing. */
bool plait_schedule_try_exchange(struct plait_schedule *schedule, const struct plait_view *operand,
                                 const struct plait_view *out, int rank, bool message_is_left);

/* inout = in op inout */
void plait_schedule_reduce(struct plait_schedule *schedule, const struct plait_view *in,
                           const struct plait_view *inout);

/* Copies all of `from`; it is MPI_ERR_TRUNCATE if `to` is shorter. */
void plait_schedule_copy(struct plait_schedule *schedule, const struct plait_view *from,
                         const struct plait_view *to);

/* Calls a function as a local step, even after a fault. It must not wait. */
void plait_schedule_call(struct plait_schedule *schedule, int (*function)(void *state),
                         void *state);

/* The end of a schedule is a fence too. */
void plait_schedule_fence(struct plait_schedule *schedule);

/* Consumes the schedule. `request` gets a handle, unless the form is blocking. */
int plait_schedule_run(struct plait_schedule *schedule, int *request);

/* Frees the memory that is kept for reuse. */
void plait_schedule_stop(void);

#endif
