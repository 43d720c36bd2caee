/* The back end for ranks that srun or another MPI's launcher started. The ranks meet in the
 * launcher's key-value store twice: to learn who shares a host, and to exchange their cards. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/error.h"
#include "base/log.h"
#include "base/plugin.h"
#include "runtime/client/backend.h"
#include "runtime/client/neighbours.h"
#include "runtime/client/pmi_text.h"
#include "runtime/client/store.h"
#include "runtime/wire/identity.h"

#define TAKEN_VARIABLE "PLAIT_TASK_TAKEN"
#define RECORD_KEY "plait.record"
#define CARD_KEY "plait.card"

enum { SIZE_LIMIT = 1 << 24, TASK_TEXT = 1024, DRAIN_MILLISECONDS = 1000 };

/* What each rank says of itself. */
struct record {
    uint64_t version; /* also differs where the byte order does */
    uint64_t job;     /* rank 0's is the job's */
    uint64_t host;
    struct plait_contact contact;
    char host_name[sizeof((struct utsname){0}).nodename];
};

static const struct plait_store *store;
static atomic_bool is_open;
static pid_t owner;
static struct plait_store_job given;
static uint64_t job_id;
static int *hosts, *local_ranks; /* by rank */
static char **host_names;        /* by host, fetched when first needed */

static bool has_value(const char *variable, const char *value)
{
    const char *text = getenv(variable);
    return text && strcmp(text, value) == 0;
}

/* Tells one task of a launcher from another. */
static void describe_task(char out[TASK_TEXT])
{
    static const char *const variables[] = {"SLURM_JOB_ID",  "SLURM_STEP_ID", "PMI_RANK",
                                            "PMI_ID",        "PMI_PORT",      "PMIX_RANK",
                                            "PMIX_NAMESPACE"};
    int length = 0;
    for (size_t i = 0; i < plait_countof(variables); i++) {
        const char *value = getenv(variables[i]);
        length +=
            snprintf(out + length, (size_t)(TASK_TEXT - length), "%.128s,", value ? value : "");
    }
}

/* A job of one leaves the launcher alone, so that a shell under srun can run many programs. So does
 * a program that a rank starts, which inherits the rank's environment but not its place. */
static bool is_alone(void)
{
    if (plait_store_pmi_socket() >= 0)
        return has_value("PMI_SIZE", "1");
    char task[TASK_TEXT];
    describe_task(task);
    if (has_value(TAKEN_VARIABLE, task))
        return true;
    const char *space = getenv("PMIX_NAMESPACE");
    if (!space || getenv("PMI_PORT"))
        return false;
    bool is_slurm = strncmp(space, "slurm.", strlen("slurm.")) == 0;
    return has_value(is_slurm ? "SLURM_STEP_NUM_TASKS" : "OMPI_COMM_WORLD_SIZE", "1");
}

/* PMI goes first: Hydra's ranks inherit the PMIx variables of an srun that started its proxies. */
static int find_store(void)
{
    if (plait_store_pmi_socket() >= 0 || getenv("PMI_PORT")) {
        store = &plait_store_pmi;
        return PLAIT_OK;
    }
    if (!getenv("PMIX_NAMESPACE"))
        return PLAIT_BACKEND_ABSENT;
    const void *module;
    int error = plait_plugin_open("store", "pmix", &module);
    if (error)
        return error;
    if (!module)
        return plait_fail(PLAIT_ERR_OTHER,
                          "this process was started through PMIx, and this Plait has no PMIx "
                          "module; use srun --mpi=pmi2 or Plait's mpirun, or build Plait with "
                          "--with-pmix");
    store = module;
    return PLAIT_OK;
}

static int direct_reach(void)
{
    if (is_open)
        return PLAIT_OK;
    if (store)
        return plait_fail(PLAIT_ERR_OTHER, "the launcher has failed this process already");
    int error = is_alone() ? PLAIT_BACKEND_ABSENT : find_store();
    if (error)
        return error;
    char task[TASK_TEXT];
    describe_task(task);
    setenv(TAKEN_VARIABLE, task, 1);
    error = store->open(&given);
    if (error)
        return error;
    owner = getpid();
    is_open = true;
    if (given.rank < 0 || given.rank >= given.size || given.size > SIZE_LIMIT)
        return plait_fail(PLAIT_ERR_OTHER,
                          "the launcher calls this process rank %d of %d; a job has 1 to %d ranks, "
                          "counted from 0",
                          given.rank, given.size, SIZE_LIMIT);
    plait_log_set_rank(given.rank);
    return PLAIT_OK;
}

static int report_closed(void)
{
    return plait_fail(PLAIT_ERR_OTHER,
                      "MPI_Finalize has left the launcher, which lets no process join twice; open "
                      "a session before it, set PLAIT_pmi_leave_at_exit=1, or use Plait's mpirun");
}

static int fetch(int rank, const char *key, void *value, size_t *size)
{
    if (!is_open)
        return report_closed();
    int error = store->get(rank, key, value, size);
    return error ? plait_fail(error, "cannot look rank %d up: %s", rank, plait_error_text())
                 : PLAIT_OK;
}

static int fetch_record(int rank, struct record *out)
{
    size_t size = sizeof *out;
    int error = fetch(rank, RECORD_KEY, out, &size);
    if (error)
        return error;
    if (size != sizeof *out || out->version != PLAIT_WIRE_VERSION)
        return plait_fail(PLAIT_ERR_OTHER,
                          "rank %d runs another version of Plait; use one on all hosts", rank);
    out->host_name[sizeof out->host_name - 1] = '\0';
    return PLAIT_OK;
}

static int exchange_records(void)
{
    static struct record own; /* static, so that its padding is zero */
    struct utsname here;
    uname(&here);
    memcpy(own.host_name, here.nodename, sizeof own.host_name);
    own.version = PLAIT_WIRE_VERSION;
    own.host = plait_identity_host();
    own.contact.rank = given.rank;
    int error = plait_identity_random(&own.job, sizeof own.job);
    if (!error)
        error = plait_neighbours_listen(&own.contact);
    if (!error)
        error = store->put(RECORD_KEY, &own, sizeof own);
    return error ? error : store->fence();
}

static int report_no_memory(void)
{
    return plait_fail(PLAIT_ERR_NO_MEM, "no memory for the hosts of %d ranks", given.size);
}

/* Where the launcher gives no mapping, every rank's record must be read. */
static int find_hosts_in_records(void)
{
    uint64_t *seen = calloc((size_t)given.size, sizeof *seen);
    int count = 0, error = seen ? PLAIT_OK : report_no_memory();
    for (int rank = 0; rank < given.size && !error; rank++) {
        struct record record;
        error = fetch_record(rank, &record);
        if (error)
            break;
        int host = count - 1;
        while (host >= 0 && seen[host] != record.host)
            host--;
        if (host < 0) {
            host = count++;
            seen[host] = record.host;
        }
        hosts[rank] = host;
    }
    free(seen);
    return error;
}

static int find_hosts(void)
{
    char *mapping = store->mapping();
    bool mapped = mapping && plait_pmi_read_mapping(mapping, given.size, hosts);
    free(mapping);
    return mapped ? PLAIT_OK : find_hosts_in_records();
}

static int direct_locate(int rank, struct plait_place *out)
{
    out->host = job_id + (uint64_t)hosts[rank];
    out->local_rank = local_ranks[rank];
    return PLAIT_OK;
}

/* `scratch` has a zero for each rank. */
static int settle(int *scratch, struct plait_job *job, int *shared_memory)
{
    struct record record;
    int error = fetch_record(0, &record);
    if (!error)
        error = find_hosts();
    if (error)
        return error;
    job_id = record.job;
    for (int rank = 0; rank < given.size; rank++)
        local_ranks[rank] = scratch[hosts[rank]]++;
    *job = (struct plait_job){
        .self.name = {job_id, given.rank},
        .size = given.size,
        .appnum = given.appnum > 0 ? given.appnum : 0,
        .universe_size = given.universe_size > given.size ? given.universe_size : given.size,
    };
    direct_locate(given.rank, &job->self);

    for (int rank = 0; rank < given.size; rank++)
        if (hosts[rank] == hosts[given.rank])
            scratch[job->local_size++] = rank;
    error = fetch_record(scratch[0], &record);
    return error ? error : plait_neighbours_meet(&record.contact, scratch, job, shared_memory);
}

static int direct_start(struct plait_job *job, int *shared_memory)
{
    if (store)
        return plait_fail(PLAIT_ERR_OTHER, "this process has failed to join its job already");
    if (is_alone())
        return plait_backend_singleton.start(job, shared_memory);
    int error = direct_reach();
    if (!error)
        error = exchange_records();
    if (error)
        return error;
    size_t size = (size_t)given.size;
    hosts = calloc(size, sizeof *hosts);
    local_ranks = calloc(size, sizeof *local_ranks);
    host_names = calloc(size, sizeof *host_names);
    int *scratch = calloc(size, sizeof *scratch);
    error = hosts && local_ranks && host_names && scratch ? settle(scratch, job, shared_memory)
                                                          : report_no_memory();
    free(scratch);
    return error;
}

static const char *direct_host_name(int rank)
{
    struct record record;
    char **name = &host_names[hosts[rank]];
    if (!*name && fetch_record(rank, &record) == PLAIT_OK)
        *name = strdup(record.host_name);
    return *name;
}

static int direct_publish(const void *card, size_t size)
{
    if (!is_open)
        return PLAIT_OK;
    int error = store->put(CARD_KEY, card, size);
    return error ? error : store->fence();
}

static int direct_lookup(int rank, void *card, size_t *size)
{
    *size = PLAIT_CARD_LIMIT;
    return fetch(rank, CARD_KEY, card, size);
}

/* The store stays open, since no launcher lets a process join twice. */
static void direct_pause(void)
{
    if (is_open && getpid() == owner)
        plait_neighbours_leave();
}

static void direct_finish(void)
{
    if (!is_open || getpid() != owner)
        return;
    plait_neighbours_leave();
    is_open = false;
    store->close();
}

static int direct_resume(void)
{
    return store ? report_closed() : PLAIT_OK;
}

static bool is_unread(int descriptor)
{
    struct stat file;
    int count;
    return fstat(descriptor, &file) == 0 && S_ISFIFO(file.st_mode) &&
           ioctl(descriptor, FIONREAD, &count) == 0 && count > 0;
}

static bool direct_abort(int status, const char *cause)
{
    if (!is_open || getpid() != owner)
        return false;
    plait_log("this process %s", cause);
    /* A launcher that ends a job drops the output that it has not read yet. */
    for (int i = 0;
         i < DRAIN_MILLISECONDS && (is_unread(STDOUT_FILENO) || is_unread(STDERR_FILENO)); i++)
        usleep(1000);
    store->abort(status, cause);
    return true;
}

const struct plait_backend plait_backend_direct = {
    .start = direct_start,
    .reach = direct_reach,
    .pause = direct_pause,
    .finish = direct_finish,
    .resume = direct_resume,
    .abort = direct_abort,
    .locate = direct_locate,
    .host_name = direct_host_name,
    .publish = direct_publish,
    .lookup = direct_lookup,
};
