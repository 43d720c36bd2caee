/* The engine's lock. A face holds it from its first handle lookup to its return, and a wait gives
 * it up while idle. It nests, so a callback may call MPI. It costs one test without threads. */
#ifndef PLAIT_BASE_LOCK_H
#define PLAIT_BASE_LOCK_H

#include <stdatomic.h>
#include <stdbool.h>

#include "base/compiler.h"

/* True until MPI is started at a level below MPI_THREAD_MULTIPLE. A second bit is for these two. */
extern atomic_uchar plait_lock_needed;

/* Keep the lock on while the library has a thread of its own in the engine. A call that began
 * without the lock must do nothing more in the engine after the first. */
void plait_lock_require(void);
void plait_lock_waive(void);

void plait_lock_acquire(void);
void plait_lock_release(void);

/* Lets go of the lock however deeply it is held, and takes it back to the same depth. */
int plait_lock_suspend(void);
void plait_lock_resume(int depth);

/* Whether another thread is waiting for the lock. */
bool plait_lock_is_wanted(void);

PLAIT_INLINE bool plait_lock_is_needed(void)
{
    return plait_unlikely(atomic_load_explicit(&plait_lock_needed, memory_order_relaxed));
}

/* Returns what plait_leave needs. */
PLAIT_INLINE bool plait_enter(void)
{
    if (!plait_lock_is_needed())
        return false;
    plait_lock_acquire();
    return true;
}

PLAIT_INLINE void plait_leave(bool locked)
{
    if (plait_unlikely(locked))
        plait_lock_release();
}

#endif
