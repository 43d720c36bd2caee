#include "runtime/client/store.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/param.h"

enum { MILLISECOND = 1000000 };

int64_t plait_store_deadline(void)
{
    return plait_clock_now() + plait_param_number(PLAIT_PARAM_pmi_timeout) * 1000 * MILLISECOND;
}

int plait_store_milliseconds(int64_t deadline)
{
    int64_t left = deadline - plait_clock_now();
    return left > 0 ? (int)((left + MILLISECOND - 1) / MILLISECOND) : 0;
}

int plait_store_give_up(const char *awaited)
{
    return plait_fail(PLAIT_ERR_OTHER,
                      "waited %s s in vain for %s; if that can take longer, raise pmi_timeout",
                      plait_param_text(PLAIT_PARAM_pmi_timeout), awaited);
}
