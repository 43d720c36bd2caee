/* Says where this rank runs, after traffic with every other. Usage: task [pmix] */
#include <dirent.h>
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

#include "check.h"

enum { BLOCK = 50000 };

static void exchange(int rank, int size)
{
    int *sent = calloc((size_t)size * BLOCK, sizeof(int));
    int *got = calloc((size_t)size * BLOCK, sizeof(int));
    CHECK(sent && got);
    for (int i = 0; i < size * BLOCK; i++)
        sent[i] = i * size + rank;
    MPI_Alltoall(sent, BLOCK, MPI_INT, got, BLOCK, MPI_INT, MPI_COMM_WORLD);
    for (int i = 0; i < size * BLOCK; i++)
        CHECK_EQUAL(got[i], (rank * BLOCK + i % BLOCK) * size + i / BLOCK);
    free(sent);
    free(got);
}

/* The rest of the first line of a file that has `word`, or NULL. */
static const char *find(const char *path, const char *word)
{
    static char line[4096];
    const char *found = NULL;
    FILE *file = fopen(path, "r");
    CHECK(file);
    while (!found && fgets(line, sizeof line, file))
        found = strstr(line, word);
    fclose(file);
    return found ? found + strlen(word) : NULL;
}

static unsigned long long signals_in(const char *path, const char *set)
{
    const char *digits = find(path, set);
    CHECK(digits);
    return strtoull(digits, NULL, 16);
}

static void check_other_threads_take_no_signals(void)
{
    DIR *threads = opendir("/proc/self/task");
    CHECK(threads);
    for (const struct dirent *each; (each = readdir(threads));) {
        long thread = strtol(each->d_name, NULL, 10);
        if (thread == 0 || thread == getpid())
            continue;
        char path[64];
        snprintf(path, sizeof path, "/proc/self/task/%ld/status", thread);
        unsigned long long wanted = 1U << (SIGINT - 1) | 1U << (SIGUSR1 - 1) | 1U << (SIGALRM - 1);
        CHECK_EQUAL(signals_in(path, "SigBlk:") & wanted, wanted);
    }
    closedir(threads);
}

int main(int argc, char **argv)
{
    static const char *const sets[] = {"SigBlk:", "SigIgn:", "SigCgt:"};
    unsigned long long before[3];
    for (int i = 0; i < 3; i++)
        before[i] = signals_in("/proc/self/status", sets[i]);
    MPI_Init(NULL, NULL);
    /* The C library handles signals 32 and 33 itself, from the first thread on. */
    for (int i = 0; i < 3; i++)
        CHECK_EQUAL((signals_in("/proc/self/status", sets[i]) ^ before[i]) & INT32_MAX, 0);

    int rank, size, local_rank, local_size, length;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    exchange(rank, size);
    check_other_threads_take_no_signals();
    bool wants_pmix = argc > 1 && strcmp(argv[1], "pmix") == 0;
    CHECK_EQUAL(find("/proc/self/maps", "libpmix") != NULL, wants_pmix);

    MPI_Comm local;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &local);
    MPI_Comm_rank(local, &local_rank);
    MPI_Comm_size(local, &local_size);
    MPI_Comm_free(&local);
    CHECK(local_size == 1 || find("/proc/self/maps", "memfd:plait"));
    char host[MPI_MAX_PROCESSOR_NAME];
    MPI_Get_processor_name(host, &length);
    printf("%d/%d %s %d/%d\n", rank, size, host, local_rank, local_size);
    return MPI_Finalize();
}
