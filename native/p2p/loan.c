#include "p2p/loan.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/param.h"
#include "comm/heap.h"
#include "p2p/peer.h"
#include "runtime/client/client.h"
#include "transport/shm/shm.h"

enum {
    WINDOW_UNIT = 16 * 1024 * 1024,
    LEAST_FOR_KERNEL = 32 * 1024, /* below this the system call costs more than it can gain */
    LONGEST_READ = 1 << 30,       /* the kernel stops at 2 GiB */
    TRIAL_READS = 3,              /* the first finds the caches cold */
    TRIAL_PERIOD = 64,            /* loans between tries of the way that was slower */
    RARE_TRIAL_PERIOD = 512,      /* the same, if it has never been quick enough */
};

enum kernel_use { NEVER, WHEN_QUICKER, ALWAYS };

static enum kernel_use kernel_use;
static int64_t least_lent;
static pid_t own_pid;

void plait_loans_start(void)
{
    kernel_use = (enum kernel_use)plait_param_number(PLAIT_PARAM_btl_shm_kernel_copy);
    least_lent =
        plait_param_number(plait_client_job()->crowded ? PLAIT_PARAM_btl_shm_crowded_lend_size
                                                       : PLAIT_PARAM_btl_shm_lend_size);
    own_pid = getpid();
}

void plait_lending_end(struct plait_lending *lending)
{
    for (size_t i = 0; i < plait_countof(lending->windows); i++)
        if (lending->windows[i].base)
            munmap(lending->windows[i].base, lending->windows[i].size);
}

/* ---- The sender ---- */

bool plait_loan_would_gain(const struct plait_view *view)
{
    const char *run = plait_view_run(view);
    int64_t bytes = plait_view_bytes(view);
    return bytes >= least_lent && plait_heap_is_shared() &&
           !(run && plait_heap_place(run, (size_t)bytes));
}

/* The receiver can only choose the kernel for messages that wait for it. So a few do now and then,
 * and all do for as long as it takes them. */
static bool should_wait(struct plait_lending *lending)
{
    if (lending->sends++ % RARE_TRIAL_PERIOD == 0)
        lending->offers_left = TRIAL_READS;
    if (!lending->offers_left)
        return kernel_use == ALWAYS;
    lending->offers_left--;
    return true;
}

void plait_loan_was_taken(struct plait_peer *peer)
{
    peer->lending.offers_left = TRIAL_READS;
}

struct plait_loan plait_loan_offer(struct plait_peer *peer, const struct plait_view *view,
                                   bool could_be_eager)
{
    int64_t bytes = plait_view_bytes(view);
    if (bytes < least_lent || peer->transport != &plait_transport_shm)
        return (struct plait_loan){0};
    const struct plait_name *name = &plait_client_job()->self.name;
    const char *run = plait_view_run(view);
    if (!run || peer->name.job != name->job)
        return (struct plait_loan){0};
    uint64_t place = plait_heap_place(run, (size_t)bytes);
    if (place || kernel_use == NEVER || bytes < LEAST_FOR_KERNEL ||
        (could_be_eager && !should_wait(&peer->lending)))
        return (struct plait_loan){.where = place};
    return (struct plait_loan){(uintptr_t)run, (uintptr_t)name, own_pid};
}

/* ---- The receiver ---- */

/* No place in the file is given out twice, and freed pages leave all mappings: so a window never
 * goes stale. */
const void *plait_loan_map(struct plait_peer *peer, const struct plait_loan *loan, int64_t bytes)
{
    if (!loan->where || loan->pid)
        return NULL;
    struct plait_loan_window *windows = peer->lending.windows, window;
    uint64_t end = loan->where + (uint64_t)bytes;
    size_t index = 0, last = plait_countof(peer->lending.windows) - 1;
    while (index <= last &&
           (loan->where < windows[index].start || end > windows[index].start + windows[index].size))
        index++;
    if (index <= last) {
        window = windows[index];
    } else {
        window.start = loan->where / WINDOW_UNIT * WINDOW_UNIT;
        window.size = (end / WINDOW_UNIT + 1) * WINDOW_UNIT - window.start;
        window.base = mmap(NULL, window.size, PROT_READ, MAP_SHARED, plait_client_shared_memory(),
                           (off_t)window.start);
        if (window.base == MAP_FAILED)
            return NULL;
        index = last;
        if (windows[last].base)
            munmap(windows[last].base, windows[last].size);
    }
    for (; index > 0; index--)
        windows[index] = windows[index - 1];
    windows[0] = window;
    return window.base + (loan->where - window.start);
}

static bool read_process(int64_t pid, uint64_t from, void *to, int64_t bytes)
{
    for (int64_t done = 0; done < bytes; done += LONGEST_READ) {
        size_t size = (size_t)(bytes - done < LONGEST_READ ? bytes - done : LONGEST_READ);
        struct iovec local = {(char *)to + done, size};
        struct iovec remote = {(void *)(uintptr_t)(from + (uint64_t)done), size};
        if (process_vm_readv((pid_t)pid, &local, 1, &remote, 1, 0) != (ssize_t)size)
            return false;
    }
    return true;
}

static bool kernel_reads(struct plait_peer *peer, const struct plait_loan *loan)
{
    if (peer->lending.kernel == PLAIT_KERNEL_UNTRIED) {
        struct plait_name name;
        bool reads = read_process(loan->pid, loan->witness, &name, sizeof name) &&
                     plait_name_equal(name, peer->name);
        peer->lending.kernel = reads ? PLAIT_KERNEL_READS : PLAIT_KERNEL_REFUSES;
    }
    return peer->lending.kernel == PLAIT_KERNEL_READS;
}

/* Loans between tries of the kernel while the transport is the quicker. */
static unsigned trial_period(const struct plait_peer *peer, int64_t bytes)
{
    const struct plait_lending *lending = &peer->lending;
    if (!lending->kernel_cost)
        return 0;
    if ((size_t)bytes <= peer->endpoint->eager_limit)
        return TRIAL_READS + 1; /* the sender lends these only for a trial: see should_wait */
    return lending->least_kernel_cost < lending->transport_cost ? TRIAL_PERIOD : RARE_TRIAL_PERIOD;
}

static bool prefers_kernel(struct plait_peer *peer, int64_t bytes)
{
    struct plait_lending *lending = &peer->lending;
    if (lending->trials_left) {
        lending->trials_left--;
        return true;
    }
    if (!lending->transport_cost)
        return false;
    unsigned loans = ++lending->loans;
    if (lending->kernel_cost && lending->kernel_cost < lending->transport_cost)
        return loans % TRIAL_PERIOD != 0;
    if (loans < trial_period(peer, bytes))
        return false;
    lending->loans = 0;
    lending->trials_left = TRIAL_READS - 1;
    return true;
}

/* A cost falls at once but rises slowly, since an interrupt or a page fault may spoil any sample.
 */
static void update(int64_t *cost, int64_t bytes, int64_t nanoseconds)
{
    int64_t sample = nanoseconds * 1024 / bytes + 1, limit = *cost + *cost / 4 + 1;
    *cost = !*cost || sample < limit ? sample : limit;
}

bool plait_loan_read(struct plait_peer *peer, const struct plait_loan *loan, void *to,
                     int64_t bytes)
{
    struct plait_lending *lending = &peer->lending;
    if (!loan->pid || kernel_use == NEVER || lending->kernel == PLAIT_KERNEL_REFUSES)
        return false;
    if (kernel_use != ALWAYS && !prefers_kernel(peer, bytes)) {
        lending->times_transport = true;
        return false;
    }
    int64_t start = plait_clock_now();
    if (!kernel_reads(peer, loan) || !read_process(loan->pid, loan->where, to, bytes))
        return false;
    update(&lending->kernel_cost, bytes, plait_clock_now() - start);
    if (!lending->least_kernel_cost || lending->kernel_cost < lending->least_kernel_cost)
        lending->least_kernel_cost = lending->kernel_cost;
    return true;
}

void plait_loan_note_piece(struct plait_peer *peer, int64_t bytes, int64_t nanoseconds)
{
    peer->lending.times_transport = false;

    /* Without a processor for each, the sender's copy does not run beside the receiver's. */
    if (plait_client_job()->crowded)
        nanoseconds += nanoseconds / 2;
    update(&peer->lending.transport_cost, bytes, nanoseconds);
}
