/* What a schedule is made of, for the two files that build and run it. */
#ifndef PLAIT_COLL_SCHEDULE_STATE_H
#define PLAIT_COLL_SCHEDULE_STATE_H

#include "coll/schedule.h"
#include "p2p/request.h"

enum action {
    SEND,
    SEND_AHEAD,
    RECV,
    RECV_REDUCE,      /* straight from the transport */
    RECV_THEN_REDUCE, /* into scratch, and reduced at the fence */
    REDUCE,
    COPY,
    CALL,
    SETTLE,
};

struct step {
    struct plait_transfer transfer; /* its view is what the step sends or writes */
    struct plait_schedule *schedule;
    uint8_t action, channel;
    bool ends_round;
    int rank;
    union {
        struct plait_reduction reduction; /* its operand is what the step reads besides */
        struct {
            int (*function)(void *state);
            void *state;
        };
    };
    struct plait_view out; /* of RECV_THEN_REDUCE */
};

struct chunk;

struct plait_schedule {
    struct step *steps;
    int count, capacity;
    int next, round_start; /* the first step not started, and the first of its round */
    int unfinished, ahead; /* transfers that the next fence waits for, and others */
    int error, tag;
    uint8_t channel, form;
    bool at_once; /* it is blocking, and every step so far was done as it was given */
    bool is_exact, has_late_reductions, holds_views, has_used_scratch, broken;
    struct plait_comm *comm;
    const struct plait_team *team; /* while steps are added for a part of the group */
    struct plait_op *op;
    struct plait_request *request; /* unless it is blocking */
    char *fault;
    struct chunk *chunks;
    size_t kept; /* bytes of scratch from its last use */
    struct plait_task task;
    struct plait_schedule *next_spare;
};

/* Keeps the first fault, just described, for when the schedule ends. */
void plait_schedule_keep_fault(struct plait_schedule *schedule, int error) PLAIT_COLD;
void plait_schedule_forget_fault(struct plait_schedule *schedule);
void plait_schedule_refuse_short(struct plait_schedule *schedule, int rank, int64_t bytes,
                                 int64_t room) PLAIT_COLD;

/* Holds the views and the operation: the program may free its handles before the schedule ends. */
void plait_schedule_hold(struct plait_schedule *schedule);
void plait_schedule_destroy(struct plait_schedule *schedule);

/* plait_schedule_run, for a schedule that has steps left to do. */
int plait_schedule_run_steps(struct plait_schedule *schedule, int *request);

/* A short message would leave part of the result unwritten. */
PLAIT_INLINE void plait_schedule_check_length(struct plait_schedule *schedule, int rank,
                                              int64_t bytes, int64_t room)
{
    if (plait_unlikely(bytes < room && (schedule->op || schedule->is_exact)))
        plait_schedule_refuse_short(schedule, rank, bytes, room);
}

PLAIT_INLINE struct plait_group *plait_schedule_group_for(const struct plait_comm *comm,
                                                          unsigned channel)
{
    return channel == PLAIT_CHANNEL_COLL ? comm->peers : comm->group;
}

#endif
