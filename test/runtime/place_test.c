/* Placement on synthetic topologies.
 * test: engine sources=../../runtime/place/place.c flags=-lhwloc */
#include "base/error.h"
#include "check.h"
#include "runtime/place/place.h"

/* Two packages of two cores; core n has the processors n and n + 4. */
static const char twins[] = "pack:2 core:2 pu:2(indexes=0,4,1,5,2,6,3,7)";

static struct plait_host host;
static struct plait_map map;

static void use_host(const char *description, const char *allowed, int slots)
{
    if (host.topology)
        hwloc_topology_destroy(host.topology);
    CHECK_EQUAL(hwloc_topology_init(&host.topology), 0);
    CHECK_EQUAL(hwloc_topology_set_synthetic(host.topology, description), 0);
    CHECK_EQUAL(hwloc_topology_load(host.topology), 0);
    hwloc_bitmap_t set = hwloc_bitmap_alloc();
    hwloc_bitmap_list_sscanf(set, allowed);
    CHECK_EQUAL(hwloc_topology_restrict(host.topology, set, 0), 0);
    hwloc_bitmap_free(set);
    host.processors = hwloc_get_nbobjs_by_type(host.topology, HWLOC_OBJ_PU);
    host.slots = slots;
}

/* Each rank's processors, or its program if it is not bound; or the fault. */
static const char *place_all(struct plait_wishes wishes, const char *binding)
{
    static char text[4096];
    CHECK(plait_place_parse_binding(binding, &wishes));
    struct plait_host given = host;
    if (!plait_place_needs_topology(&wishes))
        given.topology = NULL;
    free(map.seats);
    map.seats = NULL;
    if (plait_place_ranks(&(struct plait_hosts){.members = &given, .count = 1}, &wishes, &map))
        return plait_error_text();
    int length = 0;
    for (const struct plait_seat *seat = map.seats; seat < map.seats + map.size; seat++) {
        if (seat->bound_to)
            length += hwloc_bitmap_list_snprintf(text + length, 32, seat->bound_to->cpuset);
        else
            text[length++] = (char)('a' + seat->app);
        text[length++] = ' ';
    }
    text[length - 1] = 0;
    return text;
}

static const char *place(int count, const char *binding)
{
    return place_all((struct plait_wishes){.app_count = 1, .counts = &count}, binding);
}

static void check_counts(void)
{
    use_host(twins, "0-7", 0);
    CHECK_TEXT(place(0, "none"), "a a a a");
    CHECK_TEXT(place(8, "none"), "a a a a a a a a");
    CHECK(!map.seats[0].crowded);
    place(9, "none");
    CHECK(map.seats[0].crowded);
    CHECK_EQUAL(map.universe_size, 9);
    struct plait_wishes three = {.app_count = 3, .counts = (int[]){1, 0, 1}};
    CHECK_TEXT(place_all(three, "none"), "a b b c");
    three.hwthreads = true;
    CHECK_TEXT(place_all(three, "none"), "a b b b b b b c");
    three.counts = (int[]){4, 0, 4};
    CHECK_CONTAINS(place_all(three, "none"), "take all 8 slots");

    use_host(twins, "0-7", 3);
    CHECK_TEXT(place(0, "none"), "a a a");
    CHECK_EQUAL(map.universe_size, 3);
    CHECK_CONTAINS(place(4, "none"), "3 slots");
    struct plait_wishes over = {.app_count = 1, .counts = (int[]){5}, .oversubscribe = true};
    CHECK_TEXT(place_all(over, "core"), "0,4 1,5 2,6 3,7 0,4");
}

static void check_bindings(void)
{
    use_host(twins, "0-7", 0);
    CHECK_TEXT(place(2, "core"), "0,4 1,5");
    char text[64];
    plait_place_describe(&map.seats[1], text, sizeof text);
    CHECK_TEXT(text, "bound to core 1 (processors 1,5)");
    CHECK_TEXT(place(6, "hwthread"), "0 1 2 3 4 5");
    CHECK_CONTAINS(place(5, "core"), "the job may use 4");
    CHECK_CONTAINS(place(9, "hwthread"), "the job may use 8");

    use_host(twins, "1,2,6", 0);
    CHECK_TEXT(place(0, "core"), "1 2,6");
    CHECK(!map.seats[0].crowded);
    CHECK_TEXT(place(3, "hwthread"), "1 2 6");
    CHECK(!map.seats[0].crowded);
    CHECK_TEXT(place(3, "core:overload-allowed"), "1 2,6 1");
    CHECK(map.seats[0].crowded);

    use_host("pack:2 pu:2", "0-3", 0);
    CHECK_TEXT(place(0, "core"), "0 1 2 3");
    CHECK_TEXT(place(0, "hwthread"), "0 1 2 3");
}

/* Whatever is allowed, bound ranks stay inside it and apart from each other. */
static void check_random_hosts(void)
{
    check_seed(1);
    for (int round = 0; round < 100; round++) {
        char allowed[256] = "23";
        for (int i = 0, length = 2; i < 23; i++)
            if (check_below(2))
                length += sprintf(allowed + length, ",%d", i);
        use_host("pack:2 core:4 pu:3", allowed, 0);
        if (round % 2)
            place(0, "core");
        else
            place(host.processors, "hwthread");
        hwloc_bitmap_t left = hwloc_bitmap_alloc();
        hwloc_bitmap_list_sscanf(left, allowed);
        CHECK(map.seats && !map.seats[0].crowded);
        for (int rank = 0; rank < map.size; rank++) {
            CHECK(hwloc_bitmap_isincluded(map.seats[rank].bound_to->cpuset, left));
            hwloc_bitmap_andnot(left, left, map.seats[rank].bound_to->cpuset);
        }
        CHECK(hwloc_bitmap_iszero(left));
        hwloc_bitmap_free(left);
    }
}

int main(void)
{
    check_counts();
    check_bindings();
    check_random_hosts();
    return 0;
}
