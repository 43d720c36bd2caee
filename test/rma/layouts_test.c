/* A target forgets the layouts that it was sent, even while it holds only one communicator's lock.
 * test: ranks=2 */
#include <malloc.h>

#include "windows.h"

enum { ROUNDS = 1000, WORDS = 8, SLACK = 64 << 10 };

static void put_with_strides(const struct window *window)
{
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, window->win);
    for (int i = 1; i <= ROUNDS; i++) {
        MPI_Datatype type;
        int words[2] = {i, -i};
        MPI_Type_vector(2, 1, 2 + i % (WORDS - 2), MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Put(words, 2, MPI_INT, 1, 0, 1, type, window->win);
        MPI_Win_flush_local(1, window->win);
        MPI_Type_free(&type);
    }
    MPI_Win_unlock(1, window->win);
}

int main(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm idle; /* so that there is a lock which neither the window nor the barriers need */
    MPI_Comm_dup(MPI_COMM_WORLD, &idle);
    struct window window = window_open(CREATED, WORDS * sizeof(int), MPI_COMM_WORLD);
    size_t before = mallinfo2().uordblks;
    MPI_Barrier(window.comm);
    if (window.rank == 0)
        put_with_strides(&window);
    MPI_Barrier(window.comm);
    if (window.rank == 1) {
        CHECK(mallinfo2().uordblks < before + SLACK);
        MPI_Win_sync(window.win);
        const int *words = (const int *)(void *)window.base;
        CHECK(words[0] == ROUNDS && words[2 + ROUNDS % (WORDS - 2)] == -ROUNDS);
    }
    window_close(&window);
    MPI_Comm_free(&idle);
    return MPI_Finalize();
}
