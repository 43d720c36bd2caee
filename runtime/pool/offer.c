#include "runtime/pool/offer.h"

#include <stdlib.h>

#include "runtime/place/directory.h"

void plait_offer_bind(struct plait_host *host, hwloc_const_cpuset_t processors)
{
    if (!processors)
        return;
    if (!host->bound)
        host->bound = plait_must(hwloc_bitmap_alloc());
    hwloc_bitmap_or(host->bound, host->bound, processors);
}

/* 0 for a host that has not been reached. */
static int count_slots(const struct plait_hosts *hosts, const struct plait_host *host)
{
    if (host->slots)
        return host->slots;
    int cores = host->topology && !hosts->wishes->hwthreads
                    ? hwloc_get_nbobjs_by_type(host->topology, HWLOC_OBJ_CORE)
                    : 0;
    return cores > 0 ? cores : host->processors;
}

void plait_offer_describe(const struct plait_hosts *hosts, const struct plait_map *map,
                          struct plait_hosts *out)
{
    out->batch = hosts->batch;
    out->implied = hosts->implied;
    for (int i = 0; i < hosts->count + hosts->spare; i++) {
        const struct plait_host *host = &hosts->members[i];
        plait_hosts_add(out, &(struct plait_host){.name = host->name,
                                                  .local = host->local,
                                                  .slots = count_slots(hosts, host),
                                                  .firm = host->firm,
                                                  .max_slots = host->max_slots,
                                                  .line = host->line});
    }
    for (int rank = 0; rank < map->size; rank++) {
        struct plait_host *host = &out->members[map->seats[rank].host];
        host->taken++;
        plait_offer_bind(host, map->seats[rank].cpuset);
    }
}

void plait_offer_write(const struct plait_hosts *hosts, struct plait_writer *out)
{
    plait_writer_number(out, hosts->batch);
    plait_writer_number(out, hosts->implied);
    plait_writer_number(out, hosts->count);
    for (int i = 0; i < hosts->count; i++) {
        const struct plait_host *host = &hosts->members[i];
        const int numbers[] = {host->line,  host->slots, host->firm, host->max_slots,
                               host->taken, host->kept,  host->lost};
        plait_writer_word(out, host->name);
        for (size_t k = 0; k < plait_countof(numbers); k++)
            plait_writer_number(out, numbers[k]);
        plait_writer_cpuset(out, host->bound);
    }
}

bool plait_offer_read(const struct plait_message *message, struct plait_hosts *out)
{
    struct plait_reader reader = plait_message_read(message);
    out->batch = plait_reader_number(&reader, PLAIT_BATCH_NONE, PLAIT_BATCH_LSF);
    out->implied = plait_reader_number(&reader, 0, 1);
    for (int left = plait_reader_number(&reader, 0, PLAIT_MAX_HOSTS); left && !reader.broken;
         left--) {
        struct plait_host *host =
            plait_hosts_add(out, &(struct plait_host){.name = (char *)plait_reader_word(&reader)});
        host->line = plait_reader_number(&reader, 0, PLAIT_MAX_HOSTS);
        host->slots = plait_reader_number(&reader, 0, PLAIT_MAX_RANKS_PER_HOST);
        host->firm = plait_reader_number(&reader, 0, 1);
        host->max_slots = plait_reader_number(&reader, 0, PLAIT_MAX_RANKS_PER_HOST);
        host->taken = plait_reader_number(&reader, 0, PLAIT_MAX_RANKS);
        host->kept = plait_reader_number(&reader, 0, PLAIT_MAX_RANKS);
        host->lost = plait_reader_number(&reader, 0, 1);
        host->bound = plait_reader_cpuset(&reader);
    }
    return !reader.broken && !reader.left;
}

void plait_offer_release(struct plait_hosts *hosts)
{
    for (int i = 0; i < hosts->count; i++)
        hwloc_bitmap_free(hosts->members[i].bound);
    plait_place_release_hosts(hosts);
    *hosts = (struct plait_hosts){0};
}
