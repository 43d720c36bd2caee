/* test: engine ranks=1,3,4 env=PLAIT_coll_bcast_algorithm=scatter_allgather
 * Collectives reach strided and movable memory only through views, and stay inside it. */
#include <mpi.h>

#include "../check.h"
#include "coll/coll.h"

#define NOW PLAIT_FORM_BLOCKING, NULL

enum { LENGTH = 30000, STRIDE = 2 };

/* Every second element of `cells` for a section; the first half for movable memory. */
struct array {
    struct plait_section section;
    int64_t cells[STRIDE * LENGTH];
};

static struct array arrays[2];
static struct plait_comm *world;

static char *pin(struct plait_memory *memory)
{
    return (char *)plait_container_of(memory, struct array, section.memory)->cells;
}

static void unpin(struct plait_memory *memory, char *address, int written)
{
    (void)written;
    CHECK(address == pin(memory));
}

static void read_run(struct plait_memory *memory, int64_t offset, void *to, int64_t bytes)
{
    CHECK(offset >= 0 && offset + bytes <= memory->size);
    memcpy(to, pin(memory) + offset, (size_t)bytes);
}

static void write_run(struct plait_memory *memory, int64_t offset, const void *from, int64_t bytes)
{
    CHECK(offset >= 0 && offset + bytes <= memory->size);
    memcpy(pin(memory) + offset, from, (size_t)bytes);
}

static int64_t *cell(struct array *array, int64_t index)
{
    return &array->cells[array->section.memory.access ? index : STRIDE * index];
}

/* A view of `count` items, in an array whose element i is 1000 i + rank. */
static struct plait_view open_array(struct array *array, bool movable, int64_t count)
{
    static const struct plait_memory_access access = {pin, unpin, read_run, write_run, true};
    struct plait_section *section = &array->section;
    *section = (struct plait_section){.element_size = sizeof(int64_t), .rank = 1};
    section->memory.references = 1;
    if (movable) {
        section->memory.kind = PLAIT_MEMORY_MOVABLE;
        section->memory.size = LENGTH * sizeof(int64_t);
        section->memory.access = &access;
    } else {
        section->memory.address = (char *)array->cells;
        section->dimensions[0] = (struct plait_dimension){LENGTH, STRIDE * sizeof(int64_t)};
        plait_section_simplify(section);
    }
    for (int64_t i = 0; i < LENGTH; i++)
        *cell(array, i) = 1000 * i + world->rank;
    return (struct plait_view){NULL, count, plait_datatype_find(PLAIT_INT64_T), &section->memory};
}

static void check_results(bool movable, int64_t count)
{
    int64_t size = world->size, each = count / size;
    struct plait_op *sum = plait_object_find(PLAIT_SUM, PLAIT_KIND_OP);
    struct plait_view in = open_array(&arrays[0], movable, count);
    struct plait_view out = open_array(&arrays[1], world->rank % 2, count);
    CHECK_EQUAL(plait_coll_allreduce(&in, &out, sum, world, NOW), PLAIT_OK);
    for (int64_t i = 0; i < count; i++)
        CHECK_EQUAL(*cell(&arrays[1], i), 1000 * i * size + size * (size - 1) / 2);

    in.count = out.count = each;
    CHECK_EQUAL(plait_coll_reduce_scatter_block(&in, &out, sum, world, NOW), PLAIT_OK);
    for (int64_t i = 0; i < each; i++)
        CHECK_EQUAL(*cell(&arrays[1], i),
                    1000 * (world->rank * each + i) * size + size * (size - 1) / 2);

    CHECK_EQUAL(plait_coll_alltoall(&in, &out, world, NOW), PLAIT_OK);
    for (int64_t i = 0; i < each * size; i++)
        CHECK_EQUAL(*cell(&arrays[1], i), 1000 * (world->rank * each + i % each) + i / each);

    in.count = count;
    CHECK_EQUAL(plait_coll_bcast(&in, world->size - 1, world, NOW), PLAIT_OK);
    for (int64_t i = 0; i < count; i++)
        CHECK_EQUAL(*cell(&arrays[0], i), 1000 * i + size - 1);
    CHECK(in.memory->references == 1 && out.memory->references == 1);
}

static void check_bounds(bool movable)
{
    struct plait_view in = open_array(&arrays[0], movable, 1);
    struct plait_view out = open_array(&arrays[1], movable, LENGTH / world->size + 1);
    CHECK_EQUAL(plait_coll_allgather(&in, &out, world, NOW), PLAIT_ERR_BUFFER);
    CHECK_CONTAINS(plait_error_text(), "recvbuf");

    int counts[4] = {1, 1, 1, 1}, displacements[4] = {0, 1, 2, 3};
    struct plait_blocks blocks = {.view = out,
                                  .counts = plait_ints_of(counts),
                                  .displacements = plait_ints_of(displacements)};
    for (int outside = -1; outside <= LENGTH; outside += LENGTH + 1) {
        displacements[0] = outside;
        CHECK_EQUAL(plait_coll_allgatherv(&in, &blocks, world, NOW), PLAIT_ERR_BUFFER);
        CHECK_CONTAINS(plait_error_text(), "displs[0]");
    }
    displacements[0] = LENGTH - 1;
    CHECK_EQUAL(plait_coll_allgatherv(&in, &blocks, world, NOW), PLAIT_OK);
    CHECK_EQUAL(*cell(&arrays[1], LENGTH - 1), 0);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    world = plait_object_find(PLAIT_COMM_WORLD, PLAIT_KIND_COMM);
    for (int movable = 0; movable < 2; movable++) {
        check_results(movable, 9);
        check_results(movable, LENGTH);
        check_bounds(movable);
    }
    MPI_Finalize();
    return 0;
}
