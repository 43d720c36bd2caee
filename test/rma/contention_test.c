/* Atomics and locks while all ranks, and then several threads, go for one target at once.
 * test: ranks=2,4 flags=-pthread */
#include <pthread.h>
#include <stddef.h>

#include "windows.h"

enum { ROUNDS = 40, RUN = 500, THREADS = 3 };

struct memory {
    long counter, swapped, guarded[2];
    int run[RUN];
    struct pair {
        double value;
        int index;
    } best[RUN];
};

static struct window window;

#define AT(member) (window.starts[0] + (MPI_Aint)offsetof(struct memory, member))

/* Gives the sum of the counter's values that it drew. */
static long count_up(void)
{
    long one = 1, drawn, last = -1, sum = 0;
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Fetch_and_op(&one, &drawn, MPI_LONG, 0, AT(counter), MPI_SUM, window.win);
        MPI_Win_flush(0, window.win);
        CHECK(drawn > last);
        sum += last = drawn;
    }
    return sum;
}

static void swap_up(void)
{
    long guess = 0, found;
    for (int done = 0; done < ROUNDS / 4; guess = found) {
        long next = guess + 1;
        MPI_Compare_and_swap(&next, &guess, &found, MPI_LONG, 0, AT(swapped), window.win);
        MPI_Win_flush_local(0, window.win);
        done += found == guess;
    }
}

/* Nothing is flushed in between, and single elements mix with runs. A pair has 12 bytes, which no
 * fragment may cut. */
static void accumulate_runs(void)
{
    static int ones[RUN];
    static struct pair offers[RUN];
    for (int i = 0; i < RUN; i++) {
        ones[i] = 1;
        offers[i] = (struct pair){1 + (i + window.rank) % window.size, window.rank};
    }
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Accumulate(ones, RUN, MPI_INT, 0, AT(run), RUN, MPI_INT, MPI_SUM, window.win);
        MPI_Accumulate(ones, 1, MPI_INT, 0, AT(run), 1, MPI_INT, MPI_SUM, window.win);
    }
    MPI_Accumulate(offers, RUN, MPI_DOUBLE_INT, 0, AT(best), RUN, MPI_DOUBLE_INT, MPI_MAXLOC,
                   window.win);
}

/* Writers change two words in separate steps, which no reader may see apart. */
static void take_turns(void)
{
    for (int i = 0; i < ROUNDS; i++) {
        long words[2];
        MPI_Win_lock(i % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, window.win);
        MPI_Get(words, 2, MPI_LONG, 0, AT(guarded), 2, MPI_LONG, window.win);
        MPI_Win_flush(0, window.win);
        CHECK_EQUAL(words[0], words[1]);
        for (int k = 0; k < 2 && i % 2 == 0; k++) {
            words[k]++;
            MPI_Put(&words[k], 1, MPI_LONG, 0, AT(guarded[k]), 1, MPI_LONG, window.win);
            MPI_Win_flush(0, window.win);
        }
        MPI_Win_unlock(0, window.win);
    }
}

static void *count_in_thread(void *sum)
{
    *(long *)sum = count_up();
    return NULL;
}

static void check_memory(const struct memory *memory, long draws)
{
    CHECK_EQUAL(memory->counter, draws);
    CHECK_EQUAL(memory->swapped, window.size * (ROUNDS / 4));
    CHECK_EQUAL(memory->guarded[1], window.size * (ROUNDS / 2));
    for (int i = 0; i < RUN; i++) {
        CHECK_EQUAL(memory->run[i], window.size * ROUNDS * (i ? 1 : 2));
        CHECK_EQUAL(memory->best[i].value, window.size);
        CHECK_EQUAL(memory->best[i].index, window.size - 1 - i % window.size);
    }
}

int main(void)
{
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    for (enum kind kind = 0; kind < KINDS; kind++) {
        window = window_open(kind, sizeof(struct memory), MPI_COMM_WORLD);
        MPI_Win_lock_all(0, window.win);
        pthread_t threads[THREADS];
        long sums[THREADS], sum;
        for (int i = 0; i < THREADS; i++)
            CHECK_EQUAL(pthread_create(&threads[i], NULL, count_in_thread, &sums[i]), 0);
        sum = count_up();
        for (int i = 0; i < THREADS; i++) {
            pthread_join(threads[i], NULL);
            sum += sums[i];
        }
        swap_up();
        accumulate_runs();
        MPI_Win_unlock_all(window.win);
        take_turns();

        long draws = (long)window.size * (THREADS + 1) * ROUNDS;
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, window.comm);
        CHECK_EQUAL(sum, draws * (draws - 1) / 2);
        MPI_Win_sync(window.win);
        if (window.rank == 0)
            check_memory((struct memory *)(void *)window.base, draws);
        window_close(&window);
    }
    return MPI_Finalize();
}
