/* The life of a daemon on another host than mpirun's. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/daemon/loop.h"
#include "runtime/daemon/starter.h"
#include "runtime/daemon/worker.h"
#include "runtime/tree/dial.h"
#include "runtime/wire/identity.h"

struct remote {
    struct plait_loop loop;
    struct plait_tree tree;
    struct plait_worker worker;
    struct plait_starter starter;
    struct utsname host;
    bool settled; /* the parent has sent the branch */
    bool held;    /* for a debugger */
    bool said_bye;
};

static void report(struct remote *remote)
{
    struct plait_host host = {0};
    char *xml = NULL;
    int length, error = plait_place_discover(&host, remote->tree.branch.wants_topology);
    if (!error && host.topology && hwloc_topology_export_xmlbuffer(host.topology, &xml, &length, 0))
        error = plait_fail(PLAIT_ERR_OTHER, "hwloc cannot describe the processors");
    if (error) {
        plait_tree_fail(&remote->tree, 1, "on %s, %s", remote->host.nodename, plait_error_text());
    } else {
        struct plait_writer words = {0};
        plait_writer_word(&words, remote->host.nodename);
        plait_writer_word(&words, xml ? xml : "");
        plait_tree_send(&remote->tree,
                        (struct plait_message){.type = PLAIT_MESSAGE_REPORT,
                                               .number = host.processors,
                                               .job = plait_identity_host()},
                        &words);
    }
    if (xml)
        hwloc_free_xmlbuffer(host.topology, xml);
    if (host.topology)
        hwloc_topology_destroy(host.topology);
}

static void on_orphaned(void *state, const char *why)
{
    struct remote *remote = state;
    if (!remote->said_bye)
        fprintf(stderr, "the daemon lost its parent: %s\n", why);
    plait_cord_destroy(remote->tree.parent);
    remote->tree.parent = NULL;
}

static void settle(struct remote *remote, const struct plait_message *message)
{
    struct plait_tree *tree = &remote->tree;
    if (!plait_branch_decode(message, &tree->branch)) {
        on_orphaned(remote, "its first message cannot be understood");
        return;
    }
    remote->settled = true;
    plait_launcher_adopt(tree->branch.launcher, &tree->branch.variables);
    if (plait_param_load()) {
        plait_tree_fail(tree, 1, "on %s, %s", remote->host.nodename, plait_error_text());
        return;
    }
    plait_cord_watch(tree->parent, plait_tree_patience(), true);
    remote->held = plait_param_number(PLAIT_PARAM_orte_daemon_spin);
    plait_tree_say(tree, remote->held || plait_tree_is_traced(),
                   "[%s] plm: daemon %d is process %d%s", remote->host.nodename, tree->branch.self,
                   getpid(),
                   remote->held ? ", and waits for a debugger; SIGCONT lets it go on" : "");
    plait_tree_grow(tree);
    if (!remote->held)
        report(remote);
}

static void on_parent(void *state, const struct plait_message *message)
{
    struct remote *remote = state;
    if (remote->settled)
        plait_tree_route(&remote->tree, message);
    else
        settle(remote, message);
}

static void deliver(void *state, const struct plait_message *message)
{
    struct remote *remote = state;
    /* Before the branch has come, the node's own messages to the head end here. */
    if (remote->settled && message->type == PLAIT_MESSAGE_START)
        plait_starter_start(&remote->starter, message);
    else if (remote->settled)
        plait_worker_obey(&remote->worker, message);
}

static void on_signal(void *state, int number)
{
    struct remote *remote = state;
    if (number == SIGCONT && remote->held) {
        remote->held = false;
        report(remote);
    } else if (plait_signal_is_ending(number)) {
        plait_tree_fail(&remote->tree, 128 + number, "the daemon on %s was ended by signal %d (%s)",
                        remote->host.nodename, number, strsignal(number));
        plait_tree_send(&remote->tree,
                        (struct plait_message){.type = PLAIT_MESSAGE_KILL, .to = PLAIT_NODE_ALL},
                        NULL);
    }
}

static void on_reaped(void *state, pid_t pid, int wait_status)
{
    struct remote *remote = state;
    plait_starter_reaped(&remote->starter, pid, wait_status);
    plait_worker_reaped(&remote->worker, pid, wait_status);
}

/* The parent hangs up, not the child: closing with input unread would drop what is still unsent. */
static void serve(struct remote *remote)
{
    struct plait_tree *tree = &remote->tree;
    while (tree->parent) {
        bool busy = plait_worker_advance(&remote->worker);
        if (remote->worker.killed && !remote->said_bye && plait_tree_is_bare(tree)) {
            plait_tree_send(tree, (struct plait_message){.type = PLAIT_MESSAGE_BYE}, NULL);
            remote->said_bye = true;
        }
        plait_loop_turn(&remote->loop, busy);
    }
    plait_tree_cut(tree);
    plait_worker_kill(&remote->worker);
}

static int join(struct remote *remote, const struct plait_ticket *ticket)
{
    static const struct plait_cord_calls calls = {on_parent, on_orphaned};
    const char *slurm_name = ticket->node ? NULL : getenv("SLURMD_NODENAME");
    struct plait_tree *tree = &remote->tree;
    *tree = (struct plait_tree){.loop = remote->loop.base, .deliver = deliver, .state = remote};
    remote->worker = (struct plait_worker){.tree = tree, .relay = plait_relay_create(tree)};
    plait_worker_init(&remote->worker);
    plait_starter_init(&remote->starter, tree);
    tree->parent = plait_dial(
        tree->loop, ticket, slurm_name ? slurm_name : remote->host.nodename,
        "the daemon cannot connect back; check firewalls and oob_tcp_if_include", &calls, remote);
    int error = tree->parent ? PLAIT_OK : PLAIT_ERR_OTHER;
    if (!error) {
        plait_cord_watch(tree->parent, ticket->patience, true);
        serve(remote);
    }
    plait_starter_release(&remote->starter);
    plait_relay_destroy(remote->worker.relay);
    plait_worker_release(&remote->worker);
    plait_branch_release(&tree->branch);
    return error;
}

int plait_daemon_serve(void)
{
    struct remote remote = {
        .loop = {.signalled = on_signal, .reaped = on_reaped, .state = &remote}};
    uname(&remote.host);
    char text[PLAIT_TICKET_TEXT];
    struct plait_ticket ticket;
    int error = plait_ticket_parse(
        !isatty(STDIN_FILENO) && fgets(text, sizeof text, stdin) ? text : "", &ticket);
    if (!error)
        error = plait_loop_open(&remote.loop);
    if (!error) {
        error = join(&remote, &ticket);
        plait_loop_close(&remote.loop);
    }
    if (error)
        fprintf(stderr, "on %s, %s\n", remote.host.nodename, plait_error_text());
    return error || !remote.said_bye;
}
