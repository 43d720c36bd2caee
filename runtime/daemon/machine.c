/* The life of a virtual machine: a pool, and a tree of daemons that start those of each job. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/daemon/loop.h"
#include "runtime/daemon/muster.h"
#include "runtime/daemon/starter.h"
#include "runtime/pool/address.h"
#include "runtime/pool/pool.h"
#include "runtime/process/timer.h"

enum { LEAVE_MS = 5000 }; /* for the jobs to end, and again for the daemons */

enum phase { GATHERING, STANDING, EMPTYING, PARTING, DONE };

struct machine {
    struct plait_loop loop;
    struct plait_tree tree;
    struct plait_muster muster;
    struct plait_starter starter;
    struct plait_pool *pool;
    struct event *deadline;
    const char *report;
    void (*ready)(void);
    int registration;
    enum phase phase;
    int status;
};

static void enter(struct machine *machine, enum phase phase)
{
    machine->phase = phase;
    plait_timer_set(machine->deadline, LEAVE_MS);
    if (phase == EMPTYING) {
        plait_pool_close(machine->pool,
                         "the job was ended, because the virtual machine was stopped");
    } else if (phase == PARTING) {
        plait_tree_send(&machine->tree,
                        (struct plait_message){.type = PLAIT_MESSAGE_KILL, .to = PLAIT_NODE_ALL},
                        NULL);
        plait_tree_leave(&machine->tree);
    }
}

static void stop(struct machine *machine)
{
    if (machine->phase < EMPTYING)
        enter(machine, machine->pool ? EMPTYING : PARTING);
}

static void complain(struct machine *machine, const char *text)
{
    if (machine->phase < EMPTYING && !machine->status)
        fprintf(stderr, "plait-dvm: %s\n", text);
    if (machine->phase == GATHERING)
        machine->status = 1;
}

/* The machine goes on with the hosts that are left. */
static void lose_nodes(struct machine *machine, int first, int count)
{
    const struct plait_muster *muster = &machine->muster;
    for (int node = first;
         machine->pool && node > 0 && node < muster->count && node - first < count; node++)
        plait_pool_lose(machine->pool,
                        (int)(muster->nodes[node].host - muster->plan->hosts.members));
}

static void deliver(void *state, const struct plait_message *message)
{
    struct machine *machine = state;
    struct plait_reader reader = plait_message_read(message);
    const char *word = plait_reader_word(&reader);
    if (message->type == PLAIT_MESSAGE_REPORT) {
        if (plait_muster_take(&machine->muster, message))
            complain(machine, plait_error_text());
    } else if (message->type == PLAIT_MESSAGE_SAY) {
        fprintf(stderr, "%s\n", word);
    } else if (message->type == PLAIT_MESSAGE_FAILURE) {
        complain(machine, word);
        if (message->job & PLAIT_FAILURE_LOST)
            lose_nodes(machine, (int)(message->job >> 32), message->rank);
    } else if (message->type == PLAIT_MESSAGE_START && machine->pool) {
        char *text = plait_format("the job's daemon in the virtual machine failed: %s", word);
        plait_pool_fail(machine->pool, message->number, text);
        free(text);
    }
}

static void on_pool(void *state, const struct plait_message *message)
{
    struct machine *machine = state;
    if (message->type != PLAIT_MESSAGE_START) {
        stop(machine);
        return;
    }
    struct plait_message order = *message;
    order.to = machine->muster.node_of_host[order.rank - 1];
    if (order.to == PLAIT_NODE_HEAD)
        plait_starter_start(&machine->starter, &order);
    else
        plait_tree_send(&machine->tree, order, NULL);
}

static void on_deadline(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct machine *machine = state;
    enter(machine, machine->phase + 1);
}

static void on_signal(void *machine, int number)
{
    if (plait_signal_is_ending(number))
        stop(machine);
}

static void on_reaped(void *state, pid_t pid, int wait_status)
{
    struct machine *machine = state;
    plait_starter_reaped(&machine->starter, pid, wait_status);
    plait_tree_reaped(&machine->tree, pid, wait_status);
}

static int open_pool(struct machine *machine)
{
    machine->pool =
        plait_pool_open(machine->loop.base, &machine->muster.plan->hosts, on_pool, machine);
    if (!machine->pool)
        return PLAIT_ERR_OTHER;
    const char *address = plait_pool_address(machine->pool);
    machine->registration = plait_address_register(address);
    if (machine->report && plait_address_report(machine->report, address))
        return PLAIT_ERR_ARG;
    machine->phase = STANDING;
    machine->ready();
    return PLAIT_OK;
}

static void advance(struct machine *machine)
{
    if (machine->phase == GATHERING && !machine->status && !machine->muster.awaited &&
        open_pool(machine))
        complain(machine, plait_error_text());
    if (machine->status)
        stop(machine);
    if (machine->phase == EMPTYING && !plait_pool_has_jobs(machine->pool))
        enter(machine, PARTING);
    if (machine->phase == PARTING && plait_tree_is_bare(&machine->tree))
        machine->phase = DONE;
}

int plait_daemon_stand(struct plait_plan *plan, const char *report, void (*ready)(void))
{
    struct machine machine = {
        .loop = {.signalled = on_signal, .reaped = on_reaped, .state = &machine},
        .report = report,
        .ready = ready,
        .registration = -1};
    if (plait_loop_open(&machine.loop)) {
        complain(&machine, plait_error_text());
        return 1;
    }
    machine.deadline = plait_must(evtimer_new(machine.loop.base, on_deadline, &machine));
    machine.tree =
        (struct plait_tree){.loop = machine.loop.base, .deliver = deliver, .state = &machine};
    machine.muster = (struct plait_muster){.plan = plan, .tree = &machine.tree};
    plait_starter_init(&machine.starter, &machine.tree);
    if (plait_muster_call(&machine.muster))
        complain(&machine, plait_error_text());

    for (advance(&machine); machine.phase < DONE; advance(&machine))
        plait_loop_turn(&machine.loop, false);

    plait_tree_cut(&machine.tree);
    plait_starter_release(&machine.starter);
    if (machine.registration >= 0)
        close(machine.registration);
    if (machine.pool && report)
        plait_address_retract(report, plait_pool_address(machine.pool));
    if (machine.pool)
        plait_pool_destroy(machine.pool);
    plait_muster_release(&machine.muster);
    plait_branch_release(&machine.tree.branch);
    event_free(machine.deadline);
    plait_loop_close(&machine.loop);
    return machine.status;
}
