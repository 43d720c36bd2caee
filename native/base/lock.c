#include "base/lock.h"

#include <pthread.h>

enum { OWN_THREAD = 2 };

atomic_uchar plait_lock_needed = true;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static atomic_int contenders;
static _Thread_local int held_depth;

static void take(void)
{
    if (pthread_mutex_trylock(&mutex) == 0)
        return;
    atomic_fetch_add_explicit(&contenders, 1, memory_order_relaxed);
    pthread_mutex_lock(&mutex);
    atomic_fetch_sub_explicit(&contenders, 1, memory_order_relaxed);
}

void plait_lock_require(void)
{
    atomic_fetch_or(&plait_lock_needed, OWN_THREAD);
}

void plait_lock_waive(void)
{
    atomic_fetch_and(&plait_lock_needed, (unsigned char)~OWN_THREAD);
}

void plait_lock_acquire(void)
{
    if (held_depth++ == 0)
        take();
}

void plait_lock_release(void)
{
    if (--held_depth == 0)
        pthread_mutex_unlock(&mutex);
}

int plait_lock_suspend(void)
{
    int depth = held_depth;
    held_depth = 0;
    if (depth)
        pthread_mutex_unlock(&mutex);
    return depth;
}

void plait_lock_resume(int depth)
{
    if (depth)
        take();
    held_depth = depth;
}

bool plait_lock_is_wanted(void)
{
    return atomic_load_explicit(&contenders, memory_order_relaxed) > 0;
}
