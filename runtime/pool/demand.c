#include "runtime/pool/demand.h"

#include <stdint.h>
#include <string.h>

#include "base/error.h"
#include "runtime/place/textfile.h"
#include "runtime/place/wishes.h"

static bool scan_signed(const char **text, int *out)
{
    *text += strspn(*text, " ");
    bool negative = **text == '-';
    *text += negative;
    if (!plait_scan_number(text, out))
        return false;
    *out = negative ? -*out : *out;
    *text += strspn(*text, " ");
    return true;
}

/* The largest of first, first + step, ... up to last that is at most `limit`; or 0. */
static int64_t largest_of(int64_t first, int64_t last, int64_t step, int limit)
{
    if (step > 0 ? last < first : last > first)
        return 0;
    if (step < 0) {
        int64_t lowest = first - (first - last) / step * step;
        last = first;
        first = lowest;
        step = -step;
    }
    last = last < limit ? last : limit;
    return last < first ? 0 : first + (last - first) / step * step;
}

int plait_soft_choose(const char *text, int limit, int *out)
{
    int64_t best = 0;
    const char *at = text;
    do {
        int numbers[3] = {0, 0, 1}, count = 0;
        bool valid;
        do
            valid = scan_signed(&at, &numbers[count++]);
        while (valid && count < 3 && *at == ':' && at++);
        if (!valid || !numbers[2] || (*at && *at != ','))
            return plait_fail(PLAIT_ERR_ARG,
                              "soft is '%.100s'; it takes counts and ranges, as in 1:4,8:64:8",
                              text);
        int64_t found = largest_of(numbers[0], numbers[count > 1], numbers[2], limit);
        best = found > best ? found : best;
    } while (*at++);
    *out = (int)best;
    return PLAIT_OK;
}

/* Sets the program's count to the largest that it allows up to `limit`, if there is one. */
static bool allow(const struct plait_demand *demand, struct plait_hosts *hosts, int program,
                  int limit)
{
    int count = 0;
    if (plait_soft_choose(demand->soft[program], limit, &count) || !count)
        return false;
    hosts->wishes->programs[program].count = count;
    return true;
}

static bool is_soft(const struct plait_demand *demand, int program)
{
    return demand->soft && demand->soft[program];
}

int plait_demand_fit(const struct plait_demand *demand, struct plait_hosts *hosts,
                     struct plait_map *out)
{
    for (int i = 0; i < demand->count; i++) {
        int limit = demand->programs[i].count, count = limit;
        if (is_soft(demand, i) && plait_soft_choose(demand->soft[i], limit, &count))
            return PLAIT_ERR_ARG;
        if (limit && !count)
            return plait_fail(PLAIT_ERR_ARG,
                              "soft is '%.100s', which has no count from 1 to maxprocs, %d",
                              demand->soft[i], limit);
        hosts->wishes->programs[i].count = count;
    }
    for (int last = demand->count - 1; plait_place_ranks(hosts, hosts->wishes, out);) {
        while (last >= 0 && !(is_soft(demand, last) &&
                              allow(demand, hosts, last, hosts->wishes->programs[last].count - 1)))
            last--;
        if (last < 0)
            return PLAIT_ERR_ARG;
    }
    return PLAIT_OK;
}
