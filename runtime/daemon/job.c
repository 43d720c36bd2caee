#include "runtime/daemon/job.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "runtime/daemon/server.h"
#include "runtime/inquest/vitals.h"
#include "runtime/process/process.h"
#include "runtime/process/timer.h"
#include "runtime/wire/tape.h"
#include "runtime/wire/testimony.h"

/* A connection closes before the exit status is known, and the status tells more of the cause. */
enum { AWAIT_STATUS_MS = 500, MOST_AWAITS = 20 };

struct rank {
    struct plait_local_job *job;
    const struct plait_part_seat *seat;
    pid_t pid;                    /* of the process started, which may be a wrapper */
    struct plait_tether group;    /* to its process group */
    struct plait_tether outsider; /* to the MPI process, if a wrapper took it out of that group */
    struct plait_connection *connection;
    pid_t member; /* the process at its other end */
    int awaits;   /* of its status, since the connection closed */
    int asked;    /* the round of an inquiry that it has not begun to answer, or 0 */
    struct event *await_status;
    struct plait_tape *tape; /* of the connected process, if it is profiled */
    int rounds;              /* how often it has joined */
    bool in_mpi, reaped, ended, failed;
};

/* A wrapper may run MPI programs one after another. Each round of them is a world of its own. */
struct round {
    int memory, members;
};

struct plait_local_job {
    struct plait_part *part;
    struct plait_job_setting setting;
    struct plait_server *server;
    struct rank *ranks;
    int started, ended;
    bool stopped; /* no more ranks start */
    struct round *rounds;
    int round_count;
    int inquiry;             /* the latest */
    struct rank *first_gone; /* of the ranks that have ended, one that joined least often */
};

static int local_rank_of(const struct rank *rank)
{
    return (int)(rank - rank->job->ranks);
}

/* Sends the head a message whose words are the rank's description and `more`. */
static void tell_of(const struct rank *rank, struct plait_message message, const char *more)
{
    struct utsname host;
    uname(&host);
    char *who = plait_format("rank %d (%s on %s)", rank->seat->rank,
                             basename(rank->job->part->apps[rank->seat->app].path), host.nodename);
    struct plait_writer words = {0};
    plait_writer_word(&words, who);
    plait_writer_word(&words, more);
    free(who);
    plait_tree_send(rank->job->setting.tree, message, &words);
}

PLAIT_PRINTF(4, 5)
static void report(struct rank *rank, int status, bool harmless, const char *format, ...)
{
    char cause[PLAIT_WIRE_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    uint64_t flags =
        (harmless ? PLAIT_FAILURE_HARMLESS : 0) | (rank->failed ? 0 : PLAIT_FAILURE_FIRST);
    rank->failed = true;
    tell_of(rank,
            (struct plait_message){.type = PLAIT_MESSAGE_FAILURE, .number = status, .job = flags},
            cause);
}

static void report_unfinalized(struct rank *rank)
{
    report(rank, 1, false, "exited without calling MPI_Finalize");
}

/* A rank has ended when both the process that was started and the one that joined have. */
static void check_end(struct rank *rank)
{
    struct plait_local_job *job = rank->job;
    if (!rank->reaped || rank->connection || rank->ended)
        return;
    rank->ended = true;
    job->ended++;
    event_del(rank->await_status);
    if (rank->in_mpi)
        report_unfinalized(rank);
    if (job->first_gone && job->first_gone->rounds <= rank->rounds)
        return;
    job->first_gone = rank;
    tell_of(rank, (struct plait_message){.type = PLAIT_MESSAGE_GONE, .number = rank->rounds}, "");
}

static void on_no_status(evutil_socket_t descriptor, short what, void *state)
{
    (void)descriptor, (void)what;
    struct rank *rank = state;
    if (++rank->awaits < MOST_AWAITS && plait_vitals_is_dying(rank->member))
        plait_timer_set(rank->await_status, AWAIT_STATUS_MS);
    else
        report_unfinalized(rank);
}

static void end_tape(struct rank *rank)
{
    if (rank->tape && rank->in_mpi)
        rank->tape->cut = plait_clock_now();
    rank->tape = NULL;
}

static void on_closed(void *state)
{
    struct rank *rank = state;
    end_tape(rank);
    rank->connection = NULL;
    rank->awaits = 0;
    if (rank->in_mpi)
        plait_timer_set(rank->await_status, AWAIT_STATUS_MS);
    check_end(rank);
}

void plait_job_answer(struct plait_local_job *job, int local_rank, const struct plait_card *card)
{
    struct plait_frame frame = {.type = PLAIT_FRAME_CARD, .card_size = card->size};
    memcpy(frame.card, card->bytes, card->size);
    if (job->ranks[local_rank].connection)
        plait_connection_send(job->ranks[local_rank].connection, &frame, -1);
}

/* One at a time, so that inquiries do not pile up before a rank that computes. */
static void inquire(struct rank *rank)
{
    if (!rank->connection || !rank->in_mpi || rank->asked)
        return;
    rank->asked = rank->job->inquiry;
    plait_connection_send(rank->connection,
                          &(struct plait_frame){.type = PLAIT_FRAME_INQUIRY, .status = rank->asked},
                          -1);
}

static const char *describe(const struct rank *rank)
{
    if (!rank)
        return "has not been started";
    if (rank->ended)
        return "has exited";
    if (!rank->in_mpi)
        return rank->rounds ? "has finalized" : "has not called MPI_Init";
    return plait_vitals_describe(rank->member);
}

void plait_job_inquire(struct plait_local_job *job, int round)
{
    job->inquiry = round;
    for (int i = 0; i < job->part->count; i++) {
        struct rank *rank = i < job->started ? &job->ranks[i] : NULL;
        struct plait_writer words = {0};
        plait_writer_number(&words, PLAIT_RECORD_VITALS);
        plait_writer_number(&words, rank && rank->ended);
        plait_writer_number(&words, rank && rank->connection && rank->in_mpi);
        plait_writer_word(&words, describe(rank));
        plait_tree_send(job->setting.tree,
                        (struct plait_message){.type = PLAIT_MESSAGE_RECORD,
                                               .rank = job->part->seats[i].rank,
                                               .number = round},
                        &words);
        if (rank)
            inquire(rank);
    }
}

static void pass_on_record(struct rank *rank, const struct plait_frame *frame)
{
    if (frame->status == rank->asked) {
        rank->asked = 0;
        if (frame->status != rank->job->inquiry)
            inquire(rank);
    }
    plait_tree_send(rank->job->setting.tree,
                    (struct plait_message){.type = PLAIT_MESSAGE_RECORD,
                                           .rank = rank->seat->rank,
                                           .number = frame->status,
                                           .data = frame->card,
                                           .size = frame->card_size},
                    NULL);
}

static void on_frame(void *state, const struct plait_frame *frame, int file)
{
    struct rank *rank = state;
    struct plait_tree *tree = rank->job->setting.tree;
    struct plait_message message = {.to = tree->branch.self,
                                    .rank = rank->seat->rank,
                                    .job = rank->job->part->name + rank->rounds - 1};
    switch (frame->type) {
    case PLAIT_FRAME_FINISH:
    case PLAIT_FRAME_RESUME:
        rank->in_mpi = frame->type == PLAIT_FRAME_RESUME;
        return;
    case PLAIT_FRAME_ABORT:
        report(rank, frame->status, false, "%s", frame->text);
        return;
    case PLAIT_FRAME_RECORD:
        pass_on_record(rank, frame);
        return;
    case PLAIT_FRAME_ROSTER:
        plait_connection_send(rank->connection, frame, rank->job->setting.roster);
        return;
    case PLAIT_FRAME_TAPE:
        rank->tape = plait_tapes_keep(rank->job->setting.tapes, file);
        return;
    case PLAIT_FRAME_CARD:
        message.type = PLAIT_MESSAGE_CARD;
        message.data = frame->card;
        message.size = frame->card_size;
        break;
    case PLAIT_FRAME_LOOKUP:
        message.type = PLAIT_MESSAGE_LOOKUP;
        message.rank = frame->rank;
        message.number = local_rank_of(rank);
        break;
    case PLAIT_FRAME_NOTICE:
        message.type = PLAIT_MESSAGE_NOTICE;
        message.to = PLAIT_NODE_HEAD;
        message.data = frame->text;
        message.size = strlen(frame->text) + 1;
        break;
    case PLAIT_FRAME_DETACH:
    case PLAIT_FRAME_COPE:
        message.type =
            frame->type == PLAIT_FRAME_COPE ? PLAIT_MESSAGE_COPING : PLAIT_MESSAGE_DETACHED;
        message.to = PLAIT_NODE_HEAD;
        break;
    default:
        return;
    }
    plait_tree_send(tree, message, NULL);
}

static void on_errand(void *state, int socket)
{
    struct rank *rank = state;
    plait_errands_open(rank->job->setting.errands, socket, rank->seat->rank);
}

static int open_round(struct plait_local_job *job)
{
    struct round round = {.memory = memfd_create("plait", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    if (round.memory < 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot make shared memory: %s", strerror(errno));
    job->rounds = plait_must(reallocarray(job->rounds, job->round_count + 1, sizeof round));
    job->rounds[job->round_count++] = round;
    return PLAIT_OK;
}

static void welcome(struct rank *rank)
{
    struct plait_local_job *job = rank->job;
    const struct plait_part *part = job->part;
    struct plait_frame frame = {
        .type = PLAIT_FRAME_WELCOME,
        .job = part->name + rank->rounds,
        .host = job->setting.host,
        .size = part->size,
        .local_rank = local_rank_of(rank),
        .local_size = part->count,
        .appnum = rank->seat->app,
        .universe_size = part->universe_size,
        .crowded = rank->seat->crowded,
    };
    if (*part->parent && !rank->rounds) {
        struct plait_frame parent = {.type = PLAIT_FRAME_PARENT};
        snprintf(parent.text, sizeof parent.text, "%s", part->parent);
        plait_connection_send(rank->connection, &parent, -1);
    }
    struct round *round = &job->rounds[rank->rounds++];
    plait_connection_send(rank->connection, &frame, round->memory);
    if (++round->members == part->count)
        close(round->memory);
}

static void *refuse(struct plait_connection *connection, const char *reason)
{
    struct plait_frame frame = {.type = PLAIT_FRAME_REFUSE};
    snprintf(frame.text, sizeof frame.text, "%s", reason);
    plait_connection_send(connection, &frame, -1);
    return NULL;
}

static void *on_hello(void *state, struct plait_connection *connection, int number, pid_t pid)
{
    struct plait_local_job *job = state;
    int local_rank = plait_part_find(job->part, number);
    if (local_rank < 0 || local_rank >= job->started)
        return refuse(connection, "the job has no such rank");
    struct rank *rank = &job->ranks[local_rank];
    if (rank->connection)
        plait_connection_catch_up(rank->connection);
    if (rank->connection || (rank->ended && rank->rounds)) {
        plait_connection_send(connection, &(struct plait_frame){.type = PLAIT_FRAME_ALONE}, -1);
        return NULL;
    }
    if (rank->ended)
        return refuse(connection, "the process that it started for this rank has exited");
    if (rank->in_mpi)
        report_unfinalized(rank);
    if (rank->rounds == job->round_count && open_round(job))
        return refuse(connection, plait_error_text());

    plait_tether_cut(&rank->outsider);
    if (pid > 0 && getpgid(pid) != rank->pid)
        plait_tether_tie(&rank->outsider, pid);
    rank->connection = connection;
    rank->member = pid;
    rank->asked = 0;
    rank->in_mpi = true;
    welcome(rank);
    return rank;
}

static void report_status(struct rank *rank, int wait_status)
{
    if (WIFSIGNALED(wait_status)) {
        int number = WTERMSIG(wait_status);
        report(rank, 128 + number, false, "was killed by signal %d (%s%s)", number,
               strsignal(number), WCOREDUMP(wait_status) ? ", core dumped" : "");
    } else if (WEXITSTATUS(wait_status)) {
        report(rank, WEXITSTATUS(wait_status), rank->rounds && !rank->in_mpi,
               "exited with status %d%s", WEXITSTATUS(wait_status),
               rank->in_mpi ? " without calling MPI_Finalize" : "");
    }
}

void plait_job_reaped(struct plait_local_job *job, pid_t pid, int wait_status)
{
    for (struct rank *rank = job->ranks; rank < job->ranks + job->started; rank++) {
        if (rank->pid != pid || rank->reaped)
            continue;
        /* Its last frames may still be on their way. */
        if (rank->connection)
            plait_connection_catch_up(rank->connection);
        rank->reaped = true;
        report_status(rank, wait_status);
        check_end(rank);
        return;
    }
}

static void set_rank_variables(struct rank *rank, struct plait_words *environment)
{
    const struct plait_part *part = rank->job->part;
    const struct {
        const char *name;
        int value;
    } variables[] = {
        {"OMPI_COMM_WORLD_RANK", rank->seat->rank},
        {"OMPI_COMM_WORLD_SIZE", part->size},
        {"OMPI_COMM_WORLD_LOCAL_RANK", local_rank_of(rank)},
        {"OMPI_COMM_WORLD_LOCAL_SIZE", part->count},
        {"OMPI_COMM_WORLD_NODE_RANK", local_rank_of(rank)},
        {"OMPI_UNIVERSE_SIZE", part->universe_size},
    };
    for (size_t i = 0; i < plait_countof(variables); i++)
        plait_words_put(environment, plait_format("%s=%d", variables[i].name, variables[i].value));

    char text[PLAIT_CONTACT_TEXT];
    struct plait_contact contact = plait_server_contact(rank->job->server, rank->seat->rank);
    plait_contact_format(&contact, text);
    plait_words_put(environment, plait_format(PLAIT_CONTACT_VARIABLE "=%s", text));
}

/* Returns 0, or the status for the fault that it has described. */
static int start_rank(struct rank *rank)
{
    const struct plait_job_setting *setting = &rank->job->setting;
    const struct plait_part *part = rank->job->part;
    const struct plait_part_seat *seat = rank->seat;
    int streams[3];
    streams[0] = seat->rank == part->input_rank
                     ? setting->open_stream(setting->state, seat->rank, STDIN_FILENO)
                     : open("/dev/null", O_RDONLY | O_CLOEXEC);
    for (int i = 1; i < 3; i++)
        streams[i] = streams[i - 1] < 0 ? -1 : setting->open_stream(setting->state, seat->rank, i);

    int status = 1;
    if (streams[2] < 0) {
        plait_error_describe(PLAIT_ERR_SPAWN, "cannot open its standard streams: %s",
                             strerror(errno));
    } else {
        struct plait_app *app = &part->apps[seat->app];
        set_rank_variables(rank, &app->environment);
        status = plait_process_start(app, streams, seat->cpuset, &rank->pid);
    }
    for (int i = 0; i < 3 && streams[i] >= 0; i++)
        close(streams[i]);
    return status;
}

bool plait_job_start_next(struct plait_local_job *job)
{
    if (job->stopped || job->started == job->part->count)
        return false;
    struct rank *rank = &job->ranks[job->started];
    *rank = (struct rank){.job = job, .seat = &job->part->seats[job->started]};
    int status = start_rank(rank);
    if (status) {
        job->stopped = true;
        report(rank, status, false, "did not start: %s", plait_error_text());
        return false;
    }
    plait_tether_tie(&rank->group, -rank->pid);
    rank->await_status = plait_must(evtimer_new(job->setting.tree->loop, on_no_status, rank));
    job->started++;
    return true;
}

void plait_job_stop_starting(struct plait_local_job *job)
{
    job->stopped = true;
}

void plait_job_signal(struct plait_local_job *job, int number)
{
    /* Only ids that are known to be in use: others may belong to strangers by now. */
    for (struct rank *rank = job->ranks; rank < job->ranks + job->started; rank++) {
        if (!rank->reaped)
            kill(-rank->pid, number);
        if (rank->connection && rank->outsider.target)
            kill(rank->outsider.target, number);
    }
}

bool plait_job_has_ended(const struct plait_local_job *job)
{
    return job->ended == (job->stopped ? job->started : job->part->count);
}

bool plait_job_has_finalized(const struct plait_local_job *job)
{
    for (const struct rank *rank = job->ranks; rank < job->ranks + job->started; rank++)
        if (rank->in_mpi || rank->rounds < job->round_count)
            return false;
    return job->started == job->part->count;
}

int plait_job_rounds(const struct plait_local_job *job)
{
    return job->round_count;
}

struct plait_local_job *plait_job_create(struct plait_part *part,
                                         const struct plait_job_setting *setting)
{
    static const struct plait_server_calls calls = {on_hello, on_frame, on_errand, on_closed};
    struct plait_local_job *job = plait_must(calloc(1, sizeof *job));
    job->server = plait_server_create(setting->tree->loop, part->count, &calls, job);
    if (!job->server) {
        free(job);
        return NULL;
    }
    job->part = part;
    job->setting = *setting;
    job->ranks = plait_must(calloc(part->count, sizeof *job->ranks));
    return job;
}

void plait_job_destroy(struct plait_local_job *job)
{
    plait_job_signal(job, SIGKILL);
    for (struct rank *rank = job->ranks; rank < job->ranks + job->started; rank++) {
        end_tape(rank);
        plait_tether_cut(&rank->group);
        plait_tether_cut(&rank->outsider);
        event_free(rank->await_status);
    }
    for (int i = 0; i < job->round_count; i++)
        if (job->rounds[i].members < job->part->count)
            close(job->rounds[i].memory);
    plait_server_destroy(job->server);
    free(job->rounds);
    free(job->ranks);
    free(job);
}
