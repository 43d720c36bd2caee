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

#include "base/error.h"
#include "runtime/daemon/cards.h"
#include "runtime/daemon/process.h"
#include "runtime/daemon/server.h"
#include "runtime/daemon/timer.h"
#include "runtime/wire/identity.h"

/* A connection closes before the exit status is known, and the status tells more of the cause. */
enum { AWAIT_STATUS_MS = 500 };

struct rank {
    struct plait_local_job *job;
    int number;
    pid_t pid;                    /* of the process started, which may be a wrapper */
    struct plait_tether group;    /* to its process group */
    struct plait_tether outsider; /* to the MPI process, if a wrapper took it out of that group */
    struct plait_connection *connection;
    struct event *await_status;
    int rounds; /* how often it has joined */
    bool in_mpi, reaped, ended;
};

/* A wrapper may run MPI programs one after another. Each round of them is a world of its own. */
struct round {
    uint64_t name;
    int memory, members;
};

struct plait_local_job {
    struct plait_plan *plan;
    struct plait_job_setting setting;
    struct plait_server *server;
    struct plait_cards cards;
    uint64_t host;
    struct rank *ranks;
    int started, ended;
    bool cannot_start;
    struct round *rounds;
    int round_count;
    struct rank *first_gone; /* of the ranks that have ended, one that joined least often */
};

PLAIT_PRINTF(4, 5)
static void report(struct rank *rank, int status, bool harmless, const char *format, ...)
{
    char cause[PLAIT_WIRE_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    struct utsname host;
    uname(&host);
    struct plait_local_job *job = rank->job;
    const struct plait_app *app = &job->plan->apps[job->plan->map.seats[rank->number].app];
    char *text = plait_format("rank %d (%s on %s) %s", rank->number, basename(app->path),
                              host.nodename, cause);
    job->setting.failed(job->setting.state, &(struct plait_failure){status, harmless, text});
    free(text);
}

static void check_absence(struct plait_local_job *job)
{
    if (job->first_gone && job->first_gone->rounds < job->round_count)
        report(job->first_gone, 1, false,
               "exited without calling MPI_Init%s, which other ranks did",
               job->first_gone->rounds ? " again" : "");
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
    if (!job->first_gone || rank->rounds < job->first_gone->rounds)
        job->first_gone = rank;
    check_absence(job);
}

static void on_no_status(evutil_socket_t descriptor, short what, void *rank)
{
    (void)descriptor, (void)what;
    report_unfinalized(rank);
}

static void on_closed(void *state)
{
    struct rank *rank = state;
    rank->connection = NULL;
    if (rank->in_mpi)
        plait_timer_set(rank->await_status, AWAIT_STATUS_MS);
    check_end(rank);
}

static void deliver_card(void *state, int asker, const struct plait_card *card)
{
    struct rank *rank = &((struct plait_local_job *)state)->ranks[asker];
    struct plait_frame frame = {.type = PLAIT_FRAME_CARD, .card_size = card->size};
    memcpy(frame.card, card->bytes, card->size);
    if (rank->connection)
        plait_connection_send(rank->connection, &frame, -1);
}

static void on_frame(void *state, const struct plait_frame *frame)
{
    struct rank *rank = state;
    struct plait_local_job *job = rank->job;
    uint64_t world = job->rounds[rank->rounds - 1].name;
    if (frame->type == PLAIT_FRAME_FINISH || frame->type == PLAIT_FRAME_RESUME)
        rank->in_mpi = frame->type == PLAIT_FRAME_RESUME;
    else if (frame->type == PLAIT_FRAME_ABORT)
        report(rank, frame->status, false, "%s", frame->text);
    else if (frame->type == PLAIT_FRAME_CARD)
        plait_cards_put(&job->cards,
                        &(struct plait_card){{world, rank->number}, frame->card, frame->card_size});
    else if (frame->type == PLAIT_FRAME_LOOKUP)
        plait_cards_ask(&job->cards, (struct plait_name){world, frame->rank}, rank->number);
}

static int open_round(struct plait_local_job *job)
{
    struct round round = {0};
    int error = plait_identity_random(&round.name, sizeof round.name);
    if (error)
        return error;
    round.memory = memfd_create("plait", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (round.memory < 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot make shared memory: %s", strerror(errno));
    job->rounds = plait_must(reallocarray(job->rounds, job->round_count + 1, sizeof round));
    job->rounds[job->round_count++] = round;
    return PLAIT_OK;
}

static void welcome(struct rank *rank)
{
    struct plait_local_job *job = rank->job;
    const struct plait_map *map = &job->plan->map;
    struct round *round = &job->rounds[rank->rounds++];
    struct plait_frame frame = {
        .type = PLAIT_FRAME_WELCOME,
        .job = round->name,
        .host = job->host,
        .size = map->size,
        .local_rank = rank->number,
        .local_size = map->size,
        .appnum = map->seats[rank->number].app,
        .universe_size = map->universe_size,
        .crowded = map->seats[rank->number].crowded,
    };
    plait_connection_send(rank->connection, &frame, round->memory);
    if (++round->members == map->size)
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
    if (number < 0 || number >= job->started)
        return refuse(connection, "the job has no such rank");
    struct rank *rank = &job->ranks[number];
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
    rank->in_mpi = true;
    welcome(rank);
    check_absence(job);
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
    const struct plait_map *map = &rank->job->plan->map;
    const struct {
        const char *name;
        int value;
    } variables[] = {
        {"OMPI_COMM_WORLD_RANK", rank->number},       {"OMPI_COMM_WORLD_SIZE", map->size},
        {"OMPI_COMM_WORLD_LOCAL_RANK", rank->number}, {"OMPI_COMM_WORLD_LOCAL_SIZE", map->size},
        {"OMPI_COMM_WORLD_NODE_RANK", rank->number},  {"OMPI_UNIVERSE_SIZE", map->universe_size},
    };
    for (size_t i = 0; i < plait_countof(variables); i++)
        plait_words_put(environment, plait_format("%s=%d", variables[i].name, variables[i].value));

    char text[PLAIT_CONTACT_TEXT];
    struct plait_contact contact = plait_server_contact(rank->job->server, rank->number);
    plait_contact_format(&contact, text);
    plait_words_put(environment, plait_format(PLAIT_CONTACT_VARIABLE "=%s", text));
}

/* Returns 0, or the status for the fault that it has described. */
static int start_rank(struct rank *rank)
{
    const struct plait_job_setting *setting = &rank->job->setting;
    const struct plait_plan *plan = rank->job->plan;
    const struct plait_seat *seat = &plan->map.seats[rank->number];
    bool reads = rank->number == plan->input_rank;
    bool prompts = plan->map.size == 1 || (reads && plait_input_is_live());
    int streams[3];
    streams[0] = reads ? plait_input_open(setting->input) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    for (int i = 1; i < 3; i++)
        streams[i] =
            streams[i - 1] < 0 ? -1 : plait_output_open(setting->output, rank->number, i, prompts);

    int status = 1;
    if (streams[2] < 0) {
        plait_error_describe(PLAIT_ERR_SPAWN, "cannot open its standard streams: %s",
                             strerror(errno));
    } else {
        struct plait_app *app = &plan->apps[seat->app];
        set_rank_variables(rank, &app->environment);
        status = plait_process_start(app, streams, seat->cpuset, &rank->pid);
    }
    for (int i = 0; i < 3 && streams[i] >= 0; i++)
        close(streams[i]);
    return status;
}

bool plait_job_start_next(struct plait_local_job *job)
{
    if (job->cannot_start || job->started == job->plan->map.size)
        return false;
    struct rank *rank = &job->ranks[job->started];
    *rank = (struct rank){.job = job, .number = job->started};
    int status = start_rank(rank);
    if (status) {
        job->cannot_start = true;
        report(rank, status, false, "did not start: %s", plait_error_text());
        return false;
    }
    plait_tether_tie(&rank->group, -rank->pid);
    rank->await_status = plait_must(evtimer_new(job->setting.loop, on_no_status, rank));
    job->started++;
    return true;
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
    return job->ended == job->started;
}

bool plait_job_has_finalized(const struct plait_local_job *job)
{
    for (const struct rank *rank = job->ranks; rank < job->ranks + job->started; rank++)
        if (rank->in_mpi || rank->rounds < job->round_count)
            return false;
    return true;
}

struct plait_local_job *plait_job_create(struct plait_plan *plan,
                                         const struct plait_job_setting *setting)
{
    static const struct plait_server_calls calls = {on_hello, on_frame, on_closed};
    struct plait_local_job *job = plait_must(calloc(1, sizeof *job));
    job->server = plait_server_create(setting->loop, plan->map.size, &calls, job);
    if (!job->server) {
        free(job);
        return NULL;
    }
    job->cards = (struct plait_cards){.deliver = deliver_card, .state = job};
    plait_cards_init(&job->cards);
    job->plan = plan;
    job->setting = *setting;
    job->host = plait_identity_host();
    job->ranks = plait_must(calloc(plan->map.size, sizeof *job->ranks));
    return job;
}

void plait_job_destroy(struct plait_local_job *job)
{
    plait_job_signal(job, SIGKILL);
    for (struct rank *rank = job->ranks; rank < job->ranks + job->started; rank++) {
        plait_tether_cut(&rank->group);
        plait_tether_cut(&rank->outsider);
        event_free(rank->await_status);
    }
    for (int i = 0; i < job->round_count; i++)
        if (job->rounds[i].members < job->plan->map.size)
            close(job->rounds[i].memory);
    plait_server_destroy(job->server);
    plait_cards_release(&job->cards);
    free(job->rounds);
    free(job->ranks);
    free(job);
}
