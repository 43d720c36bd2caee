#include "rma/update.h"

#include <sched.h>
#include <string.h>

enum { SPINS = 128 };

/* The processor's own atomics would not exclude an update of many elements, so all take this lock.
 * Its holder waits for nothing. */
static void begin(struct plait_rma_control *control)
{
    while (atomic_exchange_explicit(&control->updating, true, memory_order_acquire)) {
        for (int spins = SPINS; atomic_load_explicit(&control->updating, memory_order_relaxed);) {
            if (spins > 0) {
                spins--;
                plait_relax();
            } else {
                sched_yield();
            }
        }
    }
}

void plait_rma_update(struct plait_rma_control *control, struct plait_rma_update update,
                      const struct plait_view *target, int64_t position, int64_t bytes,
                      const char *input, char *before)
{
    begin(control);
    if (before)
        plait_view_pack(target, position, before, bytes);
    if (update.kernel)
        plait_op_combine(update.kernel, input, false, target, target, position, bytes);
    else if (update.op == PLAIT_REPLACE || (update.op == PLAIT_RMA_SWAP && before &&
                                            memcmp(before, input + bytes, (size_t)bytes) == 0))
        plait_view_unpack(target, position, input, bytes);
    atomic_store_explicit(&control->updating, false, memory_order_release);
}
