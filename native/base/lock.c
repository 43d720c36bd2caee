#include "base/lock.h"

#include <pthread.h>
#include <stdalign.h>

/* What plait_lock_suspend packs above the strands' bits. */
enum { WHOLE_BIT = 1 << PLAIT_STRAND_LIMIT, DEPTH_UNIT = 2 * WHOLE_BIT };

enum { OWN_THREAD = 2 };

atomic_uchar plait_lock_needed = true;
atomic_uint plait_strand_count = 1;

/* Taken in rising order. */
static struct {
    alignas(2 * PLAIT_CACHE_LINE) pthread_mutex_t mutex;
    atomic_int contenders;
} locks[PLAIT_STRAND_LIMIT] = {{.mutex = PTHREAD_MUTEX_INITIALIZER}};

static pthread_mutex_t common = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Atomic(struct plait_chore *) chores;

static _Thread_local struct holder {
    unsigned strands;
    int depth;
    bool whole; /* it wants all strands, also those that are added while it waits */
} holder;

PLAIT_INLINE void take(unsigned strand)
{
    if (plait_likely(pthread_mutex_trylock(&locks[strand].mutex) == 0))
        return;
    atomic_fetch_add_explicit(&locks[strand].contenders, 1, memory_order_relaxed);
    pthread_mutex_lock(&locks[strand].mutex);
    atomic_fetch_sub_explicit(&locks[strand].contenders, 1, memory_order_relaxed);
}

PLAIT_INLINE void let_go(struct holder *self)
{
    plait_each_strand (strand, self->strands)
        pthread_mutex_unlock(&locks[strand].mutex);
    self->strands = 0;
}

PLAIT_INLINE void take_some(struct holder *self, unsigned strands)
{
    plait_each_strand (strand, strands)
        take(strand);
    self->strands = strands;
}

PLAIT_INLINE void take_all(struct holder *self)
{
    take(0);
    unsigned count = plait_strands_in_use();
    for (unsigned strand = 1; plait_unlikely(strand < count); strand++)
        take(strand);
    self->strands = (1U << count) - 1;
    self->whole = true;
}

static PLAIT_COLD void do_chores(void)
{
    for (struct plait_chore *chore = atomic_exchange(&chores, NULL), *next; chore; chore = next) {
        next = chore->next;
        chore->run(chore);
    }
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
    struct holder *self = &holder;
    self->depth++;
    if (self->whole)
        return;
    if (plait_unlikely(self->strands == (1U << plait_strands_in_use()) - 1)) {
        self->whole = true;
        return;
    }
    let_go(self);
    take_all(self);
    if (plait_unlikely(atomic_load_explicit(&chores, memory_order_relaxed)) && self->depth == 1)
        do_chores();
}

void plait_lock_acquire_strands(unsigned strands)
{
    struct holder *self = &holder;
    self->depth++;
    if (!(strands & ~self->strands))
        return;
    strands |= self->strands;
    let_go(self);
    take_some(self, strands);
}

void plait_lock_release(void)
{
    struct holder *self = &holder;
    if (--self->depth)
        return;
    let_go(self);
    self->whole = false;
}

int plait_lock_suspend(void)
{
    struct holder *self = &holder;
    int state = self->depth * DEPTH_UNIT | (self->whole ? WHOLE_BIT : 0) | (int)self->strands;
    let_go(self);
    *self = (struct holder){0};
    return state;
}

void plait_lock_resume(int depth)
{
    struct holder *self = &holder;
    if (depth & WHOLE_BIT)
        take_all(self);
    else
        take_some(self, (unsigned)depth % WHOLE_BIT);
    self->depth = depth / DEPTH_UNIT;
}

unsigned plait_lock_held(void)
{
    return plait_strands_are_several() ? holder.strands : 1;
}

bool plait_lock_borrow(unsigned strand)
{
    if (atomic_load_explicit(&locks[strand].contenders, memory_order_relaxed) ||
        pthread_mutex_trylock(&locks[strand].mutex) != 0)
        return false;
    holder.strands |= 1U << strand;
    return true;
}

void plait_lock_give_back(unsigned strand)
{
    holder.strands &= ~(1U << strand);
    holder.whole = false; /* a callback may have asked for more meanwhile */
    pthread_mutex_unlock(&locks[strand].mutex);
}

bool plait_lock_is_wanted(void)
{
    plait_each_strand (strand, plait_lock_held())
        if (atomic_load_explicit(&locks[strand].contenders, memory_order_relaxed))
            return true;
    return false;
}

void plait_lock_add_strand(void)
{
    unsigned strand = plait_strands_in_use();
    pthread_mutex_init(&locks[strand].mutex, NULL);
    take(strand);
    holder.strands |= 1U << strand;
    atomic_store(&plait_strand_count, strand + 1);
}

void plait_lock_leave_chore(struct plait_chore *chore)
{
    chore->next = atomic_load(&chores);
    while (!atomic_compare_exchange_weak(&chores, &chore->next, chore)) {
    }
}

void plait_lock_common(void)
{
    if (plait_strands_are_several())
        pthread_mutex_lock(&common);
}

void plait_unlock_common(void)
{
    if (plait_strands_are_several())
        pthread_mutex_unlock(&common);
}
