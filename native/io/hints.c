/* A file's hints, and the choice of its aggregators. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "coll/coll.h"
#include "comm/argument.h"
#include "comm/info.h"
#include "io/io.h"
#include "runtime/client/client.h"

enum {
    LOCAL_BUFFER = 512 << 10, /* stays in a core's cache from the exchange to the system call */
    REMOTE_BUFFER = 16 << 20, /* file servers want large requests */
    LOCAL_AGGREGATORS = 4,
    SIEVE = 512 << 10,
    LARGEST_BUFFER = 1 << 30,
    ALL_PERMISSIONS = 07777,
};

static const char *const choices[] = {"automatic", "enable", "disable"};

struct seat {
    uint64_t key; /* the host, and then the place among its ranks */
    int64_t rank;
};

static int compare_seats(const void *left, const void *right)
{
    const struct seat *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Lists the first rank of every host, then the second, and so on. Gives the number of hosts. */
static int deal_hosts(struct seat *seats, int count, int *ranks)
{
    qsort(seats, (size_t)count, sizeof *seats, compare_seats);
    int hosts = 0;
    uint64_t host = 0, place = 0;
    for (int i = 0; i < count; i++) {
        place = i > 0 && seats[i].key == host ? place + 1 : 0;
        hosts += place == 0;
        host = seats[i].key;
        seats[i].key = place;
    }
    qsort(seats, (size_t)count, sizeof *seats, compare_seats);
    for (int i = 0; i < count; i++)
        ranks[i] = (int)seats[i].rank;
    return hosts;
}

int plait_file_start_hints(struct plait_file *fh)
{
    struct plait_comm *comm = fh->comm;
    struct seat own = {plait_client_job()->self.host, comm->rank};
    struct seat *seats = plait_allocate(comm->size, sizeof *seats, "the hosts of a file");
    fh->candidates = plait_allocate(comm->size, sizeof *fh->candidates, "a file's aggregators");
    int error =
        plait_file_agree(comm, seats && fh->candidates ? PLAIT_OK : PLAIT_ERR_NO_MEM, "", 0);
    struct plait_view send = plait_view_of_bytes(&own, sizeof own);
    struct plait_view recv = plait_view_of_bytes(seats, sizeof own);
    if (!error)
        error = plait_coll_allgather(&send, &recv, comm, PLAIT_FORM_BLOCKING, NULL);
    if (!error && seats && fh->candidates) {
        int hosts = deal_hosts(seats, comm->size, fh->candidates);
        int local = comm->size < LOCAL_AGGREGATORS ? comm->size : LOCAL_AGGREGATORS;
        fh->hints =
            (struct plait_file_hints){.buffer_size = hosts > 1 ? REMOTE_BUFFER : LOCAL_BUFFER,
                                      .aggregators = hosts > 1 ? hosts : local,
                                      .sieve_size = SIEVE,
                                      .permissions = -1};
    }
    free(seats);
    return error;
}

/* A value that makes no sense is ignored, as the standard allows; MPI_File_get_info shows that. */
static void read_number(struct plait_info *info, const char *key, int base, int64_t least,
                        int64_t *out)
{
    const char *text = plait_info_lookup(info, key);
    if (!text)
        return;
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, base);
    if (!errno && end != text && !*end && value >= least)
        *out = value;
}

static void read_choice(struct plait_info *info, const char *key, enum plait_choice *out)
{
    const char *text = plait_info_lookup(info, key);
    for (enum plait_choice choice = 0; text && choice < plait_countof(choices); choice++)
        if (strcmp(text, choices[choice]) == 0)
            *out = choice;
}

static void read_size(struct plait_info *info, const char *key, int64_t most, int64_t *out)
{
    read_number(info, key, 10, 1, out);
    if (*out > most)
        *out = most;
}

int plait_file_take_hints(struct plait_file *fh, struct plait_info *info)
{
    struct plait_file_hints hints = fh->hints;
    read_size(info, "cb_buffer_size", LARGEST_BUFFER, &hints.buffer_size);
    read_size(info, "cb_nodes", fh->comm->size, &hints.aggregators);
    read_size(info, "ind_rd_buffer_size", LARGEST_BUFFER, &hints.sieve_size);
    const char *buffering = plait_info_lookup(info, "collective_buffering");
    if (buffering && strcmp(buffering, "true") == 0)
        hints.aggregate_reads = hints.aggregate_writes = PLAIT_CHOICE_AUTOMATIC;
    if (buffering && strcmp(buffering, "false") == 0)
        hints.aggregate_reads = hints.aggregate_writes = PLAIT_CHOICE_DISABLE;
    read_choice(info, "romio_cb_read", &hints.aggregate_reads);
    read_choice(info, "romio_cb_write", &hints.aggregate_writes);
    read_choice(info, "romio_ds_read", &hints.sieve_reads);
    if (fh->descriptor < 0 && fh->amode & PLAIT_MODE_CREATE)
        read_number(info, "file_perm", 8, 0, &hints.permissions);
    if (hints.permissions > ALL_PERMISSIONS)
        hints.permissions = -1;

    struct plait_view view = plait_view_of_bytes(&hints, sizeof hints);
    int error = plait_coll_bcast(&view, 0, fh->comm, PLAIT_FORM_BLOCKING, NULL);
    if (!error)
        fh->hints = hints;
    return error;
}

int plait_file_set_info(struct plait_file *fh, struct plait_info *info)
{
    plait_file_drain(fh);
    return plait_file_take_hints(fh, info);
}

int plait_file_get_info(struct plait_file *fh, struct plait_info **info_used)
{
    const struct plait_file_hints *hints = &fh->hints;
    char buffer_size[24], aggregators[24], sieve_size[24], permissions[24];
    char name[PLAIT_MAX_INFO_VAL];
    snprintf(buffer_size, sizeof buffer_size, "%" PRId64, hints->buffer_size);
    snprintf(aggregators, sizeof aggregators, "%" PRId64, hints->aggregators);
    snprintf(sieve_size, sizeof sieve_size, "%" PRId64, hints->sieve_size);
    snprintf(permissions, sizeof permissions, "%04" PRIo64, (uint64_t)hints->permissions);
    plait_argument_copy_string(name, sizeof name, fh->name);
    bool off = hints->aggregate_reads == PLAIT_CHOICE_DISABLE &&
               hints->aggregate_writes == PLAIT_CHOICE_DISABLE;
    const char *pairs[][2] = {{"filename", name},
                              {"collective_buffering", off ? "false" : "true"},
                              {"cb_buffer_size", buffer_size},
                              {"cb_nodes", aggregators},
                              {"romio_cb_read", choices[hints->aggregate_reads]},
                              {"romio_cb_write", choices[hints->aggregate_writes]},
                              {"romio_ds_read", choices[hints->sieve_reads]},
                              {"romio_ds_write", choices[PLAIT_CHOICE_DISABLE]},
                              {"ind_rd_buffer_size", sieve_size},
                              {"mpi_memory_alloc_kinds", PLAIT_MEMORY_ALLOC_KINDS},
                              {"file_perm", permissions}};
    return plait_info_from_pairs(pairs, (int)plait_countof(pairs) - (hints->permissions < 0),
                                 info_used);
}
