/* Mutated orders to spawn, offers of a pool, lists of soft counts and addresses of a machine.
 * test: engine flags=-lhwloc
 * test: sources=../../runtime/place/batch.c,../../runtime/place/directory.c
 * test: sources=../../runtime/place/discover.c,../../runtime/place/hosts.c
 * test: sources=../../runtime/place/order.c,../../runtime/place/parts.c
 * test: sources=../../runtime/place/place.c,../../runtime/place/rankfile.c
 * test: sources=../../runtime/place/report.c,../../runtime/place/roster.c
 * test: sources=../../runtime/place/site.c,../../runtime/place/textfile.c
 * test: sources=../../runtime/place/wishes.c,../../runtime/launch/options.c
 * test: sources=../../runtime/launch/appfile.c,../../runtime/process/words.c
 * test: sources=../../runtime/launch/spawning.c,../../runtime/pool/offer.c
 * test: sources=../../runtime/pool/demand.c,../../runtime/pool/address.c
 * test: sources=../../runtime/tree/writer.c,../../runtime/tree/ticket.c */
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "mutate.h"
#include "runtime/launch/spawning.h"
#include "runtime/pool/address.h"
#include "runtime/pool/offer.h"
#include "runtime/tree/ticket.h"

enum { ROUNDS = 4000, LARGEST = 40 };

/* The seed, changed in all rounds but the first. The caller frees it. */
static char *vary(const char *seed, int round, const char *telling, size_t *size)
{
    char text[MUTATE_ROOM + 1];
    *size = (size_t)snprintf(text, sizeof text, "%s", seed);
    CHECK(*size <= MUTATE_ROOM);
    for (int64_t left = round ? 1 + check_below(2) : 0; left > 0; left--)
        *size = mutate(text, *size, telling);
    text[*size] = 0;
    return memcpy(plait_must(malloc(*size + 1)), text, *size + 1);
}

/* A bar stands for the end of a word. */
static struct plait_message message_of(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(text[i] == '|' ? 0 : text[i]);
    return (struct plait_message){.data = text, .size = size};
}

/* Whatever is granted fits beside the slots that are taken. */
static bool place(struct plait_order *order, const struct plait_hosts *offer)
{
    struct plait_hosts hosts = {0};
    struct plait_map map = {0};
    struct plait_demand *demand = &order->demand;
    demand->lease.pool = offer;
    bool fits = !plait_place_list_leased(demand->programs, demand->count, &demand->lease, &hosts) &&
                plait_place_goes_by_slots(&hosts);
    for (int i = 0; i < hosts.count; i++)
        hosts.members[i].taken = 1;
    fits = fits && !plait_demand_fit(demand, &hosts, &map);
    int ranks[LARGEST] = {0};
    for (int rank = 0; rank < map.size; rank++) {
        const struct plait_host *host = &hosts.members[map.seats[rank].host];
        CHECK(++ranks[map.seats[rank].host] < host->slots || !host->firm);
    }
    plait_place_release_map(&map);
    plait_place_release_hosts(&hosts);
    return fits;
}

static void fuzz_spawning(int round)
{
    size_t sizes[2];
    char *texts[] = {
        vary(
            "port|/|2|2|2|a|b|6|env|A=1\nB=2|host|n1|map_by|node|9|1|c|4|soft|1:9:2|add-host|n3:3|",
            round % 2 ? round : 0, "|0123456789:,=-\n", &sizes[0]),
        vary("0|0|2|n1|1|4|1|0|1|0|0|1|3|n2|2|2|1|8|1|1|0|0|", round % 2 ? 0 : round,
             "|0123456789-", &sizes[1])};
    char inherited[] = "@1|1|X=1|";
    struct plait_message heritage = message_of(inherited, sizeof inherited - 1),
                         errand = message_of(texts[0], sizes[0]),
                         terms = message_of(texts[1], sizes[1]);
    struct plait_order order = {0};
    struct plait_hosts offer = {0};
    bool valid = !plait_order_read(&heritage, &errand, &order) && plait_offer_read(&terms, &offer);
    for (int i = 0; i < order.demand.count && valid; i++)
        valid = order.demand.programs[i].count < 1000;
    CHECK((valid && place(&order, &offer)) || round);
    plait_offer_release(&offer);
    plait_order_release(&order);
    free(texts[0]);
    free(texts[1]);
}

static void model_soft(int round)
{
    char text[128] = "";
    int limit = (int)check_below(LARGEST), best = 0, got = -1;
    for (int64_t left = 1 + check_below(3); left > 0; left--) {
        int first = (int)check_below(LARGEST) - 5, last = (int)check_below(LARGEST) - 5;
        int step = (1 + (int)check_below(5)) * (check_below(2) ? 1 : -1),
            parts = (int)check_below(3);
        char *end = text + strlen(text);
        end += snprintf(end, 16, "%s%d", *text ? "," : "", first);
        if (parts > 0)
            end += snprintf(end, 16, ":%d", last);
        if (parts > 1)
            snprintf(end, 16, ":%d", step);
        last = parts > 0 ? last : first;
        step = parts > 1 ? step : 1;
        for (int count = first; step > 0 ? count <= last : count >= last; count += step)
            best = count > best && count <= limit ? count : best;
    }
    CHECK_EQUAL(plait_soft_choose(text, limit, &got), PLAIT_OK);
    CHECK_EQUAL(got, best);

    size_t size;
    char *changed = vary(text, round, "0123456789:,- ", &size);
    if (plait_soft_choose(changed, limit, &got))
        CHECK_CONTAINS(plait_error_text(), "soft is");
    else
        CHECK(got >= 0 && got <= limit);
    free(changed);
}

static void fuzz_address(int round, int file)
{
    struct plait_ticket ticket = {.patience = 10, .count = 1, .ports = {5000}};
    char text[PLAIT_TICKET_TEXT], *found;
    CHECK(plait_address_parse("192.0.2.1", &ticket.addresses[0]));
    plait_ticket_format(&ticket, text);
    size_t size;
    char *line = plait_format(PLAIT_ADDRESS_MARK "1 %s", text),
         *wish = plait_format("file:/proc/self/fd/%d", file);
    char *changed = vary(line, round, " \r\n\"#=0af:.", &size);
    CHECK(ftruncate(file, 0) == 0 && pwrite(file, changed, size, 0) == (ssize_t)size);
    if (plait_address_find(wish, &found)) {
        CHECK(round && !found);
        CHECK_CONTAINS(plait_error_text(), "/proc/self/fd/");
    } else {
        CHECK_EQUAL(plait_ticket_parse(found, &ticket), PLAIT_OK);
        CHECK(round || strcmp(found, text) == 0);
    }
    free(found);
    free(changed);
    free(wish);
    free(line);
}

int main(void)
{
    int file = memfd_create("address", 0);
    check_seed(4);
    for (int round = 0; round < ROUNDS; round++) {
        fuzz_spawning(round);
        model_soft(round);
        fuzz_address(round, file);
    }
    return 0;
}
