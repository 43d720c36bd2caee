/* Passive epochs complete while the target stays outside MPI. The thread that sees to it exists
 * only where memory is not reached directly, and takes no signal. test: ranks=2 */
#include <glob.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>

#include "windows.h"

/* More than any transport holds at once. */
enum { COUNT = 300000, BYTES = (COUNT + 1) * sizeof(int) };

/* Checks the mask of each such thread too. */
static int count_agents(void)
{
    glob_t tasks;
    int count = 0;
    CHECK_EQUAL(glob("/proc/self/task/*/status", 0, NULL, &tasks), 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char text[4096] = "";
        FILE *file = fopen(tasks.gl_pathv[i], "r");
        if (!file)
            continue;
        size_t length = fread(text, 1, sizeof text - 1, file);
        fclose(file);
        if (!length || !strstr(text, "Name:\tplait-rma\n"))
            continue;
        count++;
        const char *mask = strstr(text, "SigBlk:");
        CHECK(mask);
        unsigned long long blocked = strtoull(mask + strlen("SigBlk:"), NULL, 16);
        for (int number = 1; number <= SIGSYS; number++)
            CHECK(number == SIGKILL || number == SIGSTOP || (blocked >> (number - 1) & 1));
    }
    globfree(&tasks);
    return count;
}

static void access_busy_target(const struct window *window)
{
    static int sent[COUNT], got[COUNT];
    for (int i = 0; i < COUNT; i++)
        sent[i] = i + (int)window->kind;
    MPI_Aint data = window->starts[1] + (MPI_Aint)sizeof(int);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window->win);
    MPI_Put(sent, COUNT, MPI_INT, 1, data, COUNT, MPI_INT, window->win);
    MPI_Win_unlock(1, window->win);
    MPI_Win_lock_all(0, window->win);
    MPI_Get(got, COUNT, MPI_INT, 1, data, COUNT, MPI_INT, window->win);
    MPI_Win_flush(1, window->win);
    CHECK(memcmp(sent, got, sizeof got) == 0);
    MPI_Accumulate(&(int){1}, 1, MPI_INT, 1, window->starts[1], 1, MPI_INT, MPI_SUM, window->win);
    MPI_Win_unlock_all(window->win);
}

static void play(struct window *window)
{
    if (window->rank == 0 && window->size == 2)
        access_busy_target(window);
    while (window->rank == 1 && !atomic_load((atomic_int *)(void *)window->base))
        sched_yield();
    window_close(window);
}

static int reaches_other(const struct window *window)
{
    MPI_Aint size = 0;
    int unit;
    void *base;
    if (window->kind != DYNAMIC)
        MPI_Win_shared_query(window->win, window->size - 1 - window->rank, &size, &unit, &base);
    return size > 0;
}

/* MPI_PROC_NULL stands for the lowest rank that gave memory, even one that is out of reach. */
static void check_lowest_rank(const struct window *window)
{
    MPI_Aint sizes[2];
    int unit;
    void *bases[2];
    MPI_Win_shared_query(window->win, 0, &sizes[0], &unit, &bases[0]);
    MPI_Win_shared_query(window->win, MPI_PROC_NULL, &sizes[1], &unit, &bases[1]);
    CHECK_EQUAL(sizes[1], sizes[0]);
    CHECK(bases[1] == bases[0]);
}

/* The window is left to MPI_Finalize. */
static void hint_spares_thread(void)
{
    static int word;
    MPI_Info info;
    MPI_Win win;
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_locks", "true");
    MPI_Win_create(&word, sizeof word, 1, info, MPI_COMM_WORLD, &win);
    CHECK_EQUAL(count_agents(), 0);
    MPI_Info_free(&info);
}

/* A window that had promised no locks is served once it takes that back. */
static void hint_is_taken_back(void)
{
    MPI_Info info;
    struct window window = {.base = calloc(BYTES, 1), .kind = CREATED, .size = 2};
    MPI_Comm_dup(MPI_COMM_WORLD, &window.comm);
    MPI_Comm_rank(window.comm, &window.rank);
    MPI_Info_create(&info);
    MPI_Info_set(info, "no_locks", "true");
    MPI_Win_create(window.base, BYTES, 1, info, window.comm, &window.win);
    MPI_Info_set(info, "no_locks", "false");
    MPI_Win_set_info(window.win, info);
    MPI_Info_free(&info);
    play(&window);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    CHECK_EQUAL(count_agents(), 0);
    MPI_Comm host;
    int local_size;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &local_size);
    MPI_Comm_free(&host);
    const char *btl = getenv("PLAIT_btl");
    int has_shm = local_size == 2 && (!btl || strstr(btl, "shm"));

    hint_spares_thread();
    const enum kind kinds[KINDS] = {SHARED, ALLOCATED, LENT, MIXED, CREATED, DYNAMIC};
    for (int i = 0; i < KINDS; i++) {
        struct window window = window_open(kinds[i], BYTES, MPI_COMM_WORLD);
        int is_direct = i < (has_shm ? 3 : 1);
        CHECK_EQUAL(reaches_other(&window), is_direct);
        if (kinds[i] != DYNAMIC)
            check_lowest_rank(&window);
        CHECK_EQUAL(count_agents(), !is_direct);
        play(&window);
    }
    hint_is_taken_back();
    MPI_Finalize();
    /* The kernel lists a thread for a moment after it was joined. */
    while (count_agents())
        sched_yield();
    return 0;
}
