/* The store of srun --mpi=pmix and of other PMIx servers. It is a module, so that only a rank that
 * such a server started pays for loading libpmix. */
#include <errno.h>
#include <limits.h>
#include <pmix.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/error.h"
#include "runtime/client/store.h"

static pmix_proc_t self;
static int fence_bell = -1;
static atomic_int fence_status;

static int check(pmix_status_t status, const char *call)
{
    if (status == PMIX_SUCCESS)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_OTHER,
                      "%s failed with the launcher's PMIx server: %s; use Plait's mpirun, or srun "
                      "--mpi=pmi2",
                      call, PMIx_Error_string(status));
}

/* What a fence or the start has brought to this host. It does not wait for a missing key. */
static pmix_status_t fetch(pmix_rank_t rank, const char *key, pmix_value_t **out)
{
    pmix_proc_t owner = self;
    owner.rank = rank;
    pmix_info_t directive;
    PMIX_INFO_CONSTRUCT(&directive);
    PMIX_INFO_LOAD(&directive, PMIX_IMMEDIATE, &(bool){true}, PMIX_BOOL);
    return PMIx_Get(&owner, key, &directive, 1, out);
}

static int fetch_number(pmix_rank_t rank, const char *key)
{
    pmix_value_t *value;
    if (fetch(rank, key, &value) != PMIX_SUCCESS)
        return -1;
    bool fits = value->type == PMIX_UINT32 && value->data.uint32 <= INT_MAX;
    int number = fits ? (int)value->data.uint32 : -1;
    PMIX_VALUE_RELEASE(value);
    return number;
}

static int store_open(struct plait_store_job *job)
{
    /* The library's threads inherit this mask, and so never take the program's signals. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pmix_status_t status = PMIx_Init(&self, NULL, 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (status != PMIX_SUCCESS)
        return check(status, "PMIx_Init");
    *job = (struct plait_store_job){
        .rank = (int)self.rank,
        .size = fetch_number(PMIX_RANK_WILDCARD, PMIX_JOB_SIZE),
        .appnum = fetch_number(self.rank, PMIX_APPNUM),
        .universe_size = fetch_number(PMIX_RANK_WILDCARD, PMIX_UNIV_SIZE),
    };
    fence_bell = eventfd(0, EFD_CLOEXEC);
    if (fence_bell < 0)
        return plait_fail(PLAIT_ERR_OTHER, "eventfd failed: %s", strerror(errno));
    return PLAIT_OK;
}

static char *store_mapping(void)
{
    pmix_value_t *value;
    if (fetch(PMIX_RANK_WILDCARD, PMIX_ANL_MAP, &value) != PMIX_SUCCESS)
        return NULL;
    char *text = value->type == PMIX_STRING ? strdup(value->data.string) : NULL;
    PMIX_VALUE_RELEASE(value);
    return text;
}

static int store_put(const char *key, const void *bytes, size_t size)
{
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {(char *)bytes, size}};
    return check(PMIx_Put(PMIX_GLOBAL, key, &value), "PMIx_Put");
}

static void end_fence(pmix_status_t status, void *unused)
{
    (void)unused;
    fence_status = status;
    eventfd_write(fence_bell, 1);
}

/* The deadline is kept here, because a server need not honour PMIX_TIMEOUT. */
static int store_fence(void)
{
    static pmix_info_t collect; /* it must outlive a fence that is given up */
    PMIX_INFO_LOAD(&collect, PMIX_COLLECT_DATA, &(bool){true}, PMIX_BOOL);
    int error = check(PMIx_Commit(), "PMIx_Commit");
    if (error)
        return error;
    pmix_status_t status = PMIx_Fence_nb(NULL, 0, &collect, 1, end_fence, NULL);
    if (status != PMIX_SUCCESS)
        return status == PMIX_OPERATION_SUCCEEDED ? PLAIT_OK : check(status, "PMIx_Fence");

    int64_t deadline = plait_store_deadline();
    struct pollfd wish = {.fd = fence_bell, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&wish, 1, plait_store_milliseconds(deadline))) <= 0)
        return plait_store_give_up(PLAIT_STORE_ALL_RANKS);
    eventfd_read(fence_bell, &(eventfd_t){0});
    return check(fence_status, "PMIx_Fence");
}

static int store_get(int rank, const char *key, void *bytes, size_t *size)
{
    pmix_value_t *value;
    pmix_status_t status = fetch((pmix_rank_t)rank, key, &value);
    if (status != PMIX_SUCCESS)
        return check(status, "PMIx_Get");
    if (value->type == PMIX_BYTE_OBJECT && value->data.bo.size <= *size) {
        *size = value->data.bo.size;
        if (*size)
            memcpy(bytes, value->data.bo.bytes, *size);
    } else {
        status = PMIX_ERR_TYPE_MISMATCH;
    }
    PMIX_VALUE_RELEASE(value);
    return check(status, "PMIx_Get");
}

static void store_close(void)
{
    PMIx_Finalize(NULL, 0);
    close(fence_bell);
}

static void store_abort(int status, const char *cause)
{
    PMIx_Abort(status, cause, NULL, 0);
}

const struct plait_store plait_store_pmix = {
    .open = store_open,
    .mapping = store_mapping,
    .put = store_put,
    .fence = store_fence,
    .get = store_get,
    .close = store_close,
    .abort = store_abort,
};
