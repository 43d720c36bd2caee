/* The life of a job: what follows from a failure, a signal or a time limit. */
#include "runtime/daemon/daemon.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/daemon/job.h"
#include "runtime/daemon/process.h"
#include "runtime/daemon/timer.h"

enum {
    SETTLE_MS = 100,   /* for other ranks to fail too, and to print why */
    HARMLESS_MS = 600, /* for the others to finalize, after one finalized and failed */
    TERMINATE_MS = 200,
    LINGER_MS = 1000,  /* for what ranks left behind to write its last output */
    GIVE_UP_MS = 1000, /* for a reader, once the user has asked for the end */
    SPARE_DESCRIPTORS = 48,
};

enum phase {
    RUNNING,
    SETTLING,    /* a rank has failed; SIGTERM follows */
    TERMINATING, /* the ranks have been told to end; SIGKILL follows */
    LINGERING,   /* all ranks have ended, but a process still holds their output */
    FLUSHING,    /* no process is left */
    DONE,
};

struct daemon {
    const struct plait_plan *plan;
    struct event_base *loop;
    struct event *signals, *deadline, *timeout;
    struct plait_input *input;
    struct plait_output *output;
    struct plait_local_job *job; /* NULL from FLUSHING on */
    enum phase phase;
    bool decided;  /* the status is set: the first cause counts */
    bool harmless; /* as all failures so far were */
    bool hurried;  /* the user has asked for the end */
    int status;
    char *message; /* shown last, below the ranks' own output */
};

static void enter(struct daemon *daemon, enum phase phase, int64_t milliseconds)
{
    daemon->phase = phase;
    if (milliseconds < 0)
        event_del(daemon->deadline);
    else
        plait_timer_set(daemon->deadline, milliseconds);
}

/* Takes over `message`, which may be NULL. */
static void decide(struct daemon *daemon, int status, char *message)
{
    if (daemon->decided) {
        free(message);
        return;
    }
    daemon->decided = true;
    daemon->status = status;
    daemon->message = message;
}

static void show_message(struct daemon *daemon)
{
    if (daemon->message && !daemon->plan->quiet)
        plait_output_say(daemon->output, daemon->message);
    free(daemon->message);
    daemon->message = NULL;
}

static void kill_everything(struct daemon *daemon)
{
    plait_job_destroy(daemon->job);
    daemon->job = NULL;
    plait_process_sweep();
    plait_input_destroy(daemon->input);
    plait_output_close(daemon->output);
    enter(daemon, FLUSHING, daemon->hurried ? GIVE_UP_MS : -1);
}

static void terminate(struct daemon *daemon, int number, int64_t milliseconds)
{
    plait_job_signal(daemon->job, number);
    plait_job_signal(daemon->job, SIGCONT);
    enter(daemon, TERMINATING, milliseconds);
}

static void on_failure(void *state, const struct plait_failure *failure)
{
    struct daemon *daemon = state;
    bool first = !daemon->decided;
    decide(daemon, failure->status, plait_format("mpirun: %s", failure->text));
    daemon->harmless = failure->harmless && (first || daemon->harmless);
    if (daemon->phase == RUNNING)
        enter(daemon, SETTLING, daemon->harmless ? HARMLESS_MS : SETTLE_MS);
}

static void on_deadline(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct daemon *daemon = state;
    if (daemon->phase == SETTLING && daemon->harmless && plait_job_has_finalized(daemon->job))
        enter(daemon, RUNNING, -1);
    else if (daemon->phase == SETTLING)
        terminate(daemon, SIGTERM, TERMINATE_MS);
    else if (daemon->phase == LINGERING && plait_output_is_congested(daemon->output))
        enter(daemon, LINGERING, LINGER_MS);
    else if (daemon->phase < FLUSHING)
        kill_everything(daemon);
    else
        daemon->phase = DONE;
}

/* The user wants the job ended. Asked twice, the daemon does not wait for the ranks. */
static void hurry(struct daemon *daemon, int number)
{
    bool again = daemon->hurried;
    daemon->hurried = true;
    if (daemon->phase < TERMINATING)
        terminate(daemon, number, daemon->plan->kill_delay * INT64_C(1000));
    else if (daemon->phase >= FLUSHING)
        enter(daemon, daemon->phase, again ? 0 : GIVE_UP_MS);
    else if (daemon->phase == LINGERING || number == SIGINT)
        kill_everything(daemon);
}

static void on_timeout(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct daemon *daemon = state;
    decide(
        daemon, ETIMEDOUT,
        plait_format("mpirun: the job was ended at its time limit of %d s", daemon->plan->timeout));
    hurry(daemon, SIGTERM);
}

static void take_signal(struct daemon *daemon, int number)
{
    int wait_status;
    switch (number) {
    case SIGCHLD:
        for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;)
            if (daemon->job)
                plait_job_reaped(daemon->job, pid, wait_status);
        break;
    case SIGINT:
    case SIGTERM:
    case SIGHUP:
    case SIGQUIT:
        decide(daemon, 128 + number,
               plait_format("mpirun: the job was ended by signal %d (%s) to mpirun", number,
                            strsignal(number)));
        hurry(daemon, number);
        break;
    default:
        if (daemon->job)
            plait_job_signal(daemon->job, number);
        if (number == SIGTSTP)
            raise(SIGSTOP);
    }
}

static void on_signal(evutil_socket_t descriptor, short what, void *daemon)
{
    (void)what;
    struct signalfd_siginfo info;
    while (read(descriptor, &info, sizeof info) == sizeof info)
        take_signal(daemon, (int)info.ssi_signo);
}

/* A signal that mpirun was told to ignore, as by nohup, stays ignored. */
static void choose_signals(sigset_t *taken, sigset_t *blocked)
{
    static const int forwarded[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGTSTP};
    sigemptyset(taken);
    sigaddset(taken, SIGCHLD);
    sigaddset(taken, SIGCONT);
    for (size_t i = 0; i < plait_countof(forwarded); i++) {
        struct sigaction action;
        if (sigaction(forwarded[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(taken, forwarded[i]);
    }
    *blocked = *taken;
    sigaddset(blocked, SIGPIPE);
    sigaddset(blocked, SIGTTIN);
    sigaddset(blocked, SIGXFSZ);
}

static void check_output(struct daemon *daemon)
{
    int fault = plait_output_fault(daemon->output);
    if (!fault)
        return;
    /* A reader that has had enough, like head, ends the job as quietly as it ends any program. */
    if (fault == EPIPE)
        decide(daemon, 128 + SIGPIPE, NULL);
    else
        decide(daemon, 1,
               plait_format("mpirun: cannot write the job's output: %s", strerror(fault)));
    if (daemon->phase < TERMINATING)
        terminate(daemon, SIGTERM, TERMINATE_MS);
}

static void advance(struct daemon *daemon)
{
    check_output(daemon);
    if (daemon->phase < FLUSHING && plait_job_has_ended(daemon->job)) {
        bool failed = daemon->decided && !daemon->harmless;
        if (failed || daemon->hurried || !plait_output_is_open(daemon->output))
            kill_everything(daemon);
        else if (daemon->phase != LINGERING)
            enter(daemon, LINGERING, LINGER_MS);
    }
    if (daemon->phase == FLUSHING) {
        check_output(daemon);
        show_message(daemon);
        if (plait_output_is_written(daemon->output))
            daemon->phase = DONE;
    }
}

static void supervise(struct daemon *daemon)
{
    /* Ranks that have started are served meanwhile, so that they need not wait for the last. */
    while (daemon->phase < TERMINATING && plait_job_start_next(daemon->job))
        event_base_loop(daemon->loop, EVLOOP_ONCE | EVLOOP_NONBLOCK);
    if (daemon->plan->timeout)
        plait_timer_set(daemon->timeout, daemon->plan->timeout * INT64_C(1000));
    for (advance(daemon); daemon->phase != DONE; advance(daemon))
        event_base_loop(daemon->loop, EVLOOP_ONCE);
}

static int run_job(struct daemon *daemon, struct plait_plan *plan)
{
    daemon->input = plait_input_create(daemon->loop);
    daemon->output = plait_output_create(daemon->loop, plan->tag_output);
    struct plait_job_setting setting = {daemon->loop, daemon->input, daemon->output, on_failure,
                                        daemon};
    daemon->job = plait_job_create(plan, &setting);
    if (daemon->job) {
        supervise(daemon);
    } else {
        fprintf(stderr, "mpirun: %s\n", plait_error_text());
        daemon->status = 1;
        plait_input_destroy(daemon->input);
    }
    plait_output_destroy(daemon->output);
    free(daemon->message);
    return daemon->status;
}

int plait_daemon_run(struct plait_plan *plan)
{
    sigset_t taken, blocked;
    choose_signals(&taken, &blocked);
    long limit = plait_process_prepare(&blocked);
    long needed = (long)plan->map.size * PLAIT_DESCRIPTORS_PER_RANK + SPARE_DESCRIPTORS;
    if (needed > limit) {
        fprintf(stderr,
                "mpirun: a job of size %d needs %ld descriptors, but the hard limit is %ld; "
                "raise it with ulimit -Hn\n",
                plan->map.size, needed, limit);
        return 1;
    }
    /* With no handler installed, none can run in a child that still shares the daemon's memory. */
    int signals = signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0) {
        perror("mpirun: signalfd");
        return 1;
    }
    struct event_base *loop = plait_must(event_base_new());
    struct daemon daemon = {
        .plan = plan,
        .loop = loop,
        .signals = plait_must(event_new(loop, signals, EV_READ | EV_PERSIST, on_signal, &daemon)),
        .deadline = plait_must(evtimer_new(loop, on_deadline, &daemon)),
        .timeout = plait_must(evtimer_new(loop, on_timeout, &daemon)),
    };
    event_add(daemon.signals, NULL);
    int status = run_job(&daemon, plan);
    event_free(daemon.signals);
    event_free(daemon.deadline);
    event_free(daemon.timeout);
    event_base_free(loop);
    close(signals);
    return status;
}
