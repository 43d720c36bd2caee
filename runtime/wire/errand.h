/* What a process asks about other jobs. Each errand has a socket of its own, on which the asker
 * sends one message ERRAND, whose number is the kind, and reads OUTCOME. That has an error class as
 * its number, and for a fault the description as its word. Between daemons, `job` tells errands
 * apart and has the asker's node in its high half. */
#ifndef PLAIT_RUNTIME_WIRE_ERRAND_H
#define PLAIT_RUNTIME_WIRE_ERRAND_H

/* As the only argument, it makes mpirun the keeper of a process that no mpirun started. Its input
 * is a socket, with one errand CENSUS and then frames. */
#define PLAIT_KEEPER_FLAG "--keeper"

enum plait_errand_kind {
    /* The parent's port, its folder, and a count of commands. Each has its maxprocs, a list of the
     * program and its arguments, and a list of info keys, each followed by its value. The first
     * outcome has how many ranks of each command start. A fault follows when their job ends. */
    PLAIT_ERRAND_SPAWN,

    PLAIT_ERRAND_PUBLISH,   /* service, port */
    PLAIT_ERRAND_UNPUBLISH, /* service, port */
    PLAIT_ERRAND_RECALL,    /* the same, and the publisher's host is sent WITHDRAW */
    PLAIT_ERRAND_LOOKUP,    /* service; gives the port */

    PLAIT_ERRAND_LIST, /* gives lines of text */
    PLAIT_ERRAND_KILL, /* a job's number; the outcome comes once the job has ended */
    PLAIT_ERRAND_STOP,

    /* Whether a launcher started the asker, and the host of each rank of its job. No outcome. */
    PLAIT_ERRAND_CENSUS,
};

#endif
