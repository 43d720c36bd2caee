#include "layout/section.h"

void plait_section_simplify(struct plait_section *section)
{
    int64_t size = section->element_size;
    int rank = 0;
    for (int i = 0; i < section->rank; i++) {
        struct plait_dimension next = section->dimensions[i];
        struct plait_dimension *last = &section->dimensions[rank ? rank - 1 : 0];
        size *= next.extent > 0 ? next.extent : 0;
        if (next.extent <= 1)
            continue;
        if (rank == 0 && next.stride == section->element_size)
            section->element_size *= next.extent;
        else if (rank > 0 && next.stride == last->stride * last->extent)
            last->extent *= next.extent;
        else
            section->dimensions[rank++] = next;
    }
    section->rank = size ? rank : 0;
    section->memory.size = size;
    section->memory.kind = section->rank ? PLAIT_MEMORY_SECTION : PLAIT_MEMORY_HELD;
}

/* Folds the section's strides into strided runs, from run `first`, for as long as each run lies in
 * one element and only one index changes. Returns how many runs that is, which may be none. */
static int64_t fold(const struct plait_section *section, const struct plait_runs *runs,
                    int64_t first, struct plait_runs *folded)
{
    int64_t offset = (int64_t)plait_runs_address(runs, first);
    int64_t within = offset % section->element_size, element = offset / section->element_size;
    if (within + runs->length > section->element_size)
        return 0;
    *folded = (struct plait_runs){.at = (uintptr_t)section->memory.address + (uintptr_t)within,
                                  .length = runs->length,
                                  .count = 1,
                                  .stream = runs->stream + first * runs->stream_stride,
                                  .stream_stride = runs->stream_stride};

    /* The runs' stride in steps of the dimension at hand; 0 once it is used, or of no use. */
    int64_t stride = runs->offsets ? 0 : runs->stride;
    int64_t steps = stride % section->element_size ? 0 : stride / section->element_size;
    if (stride && !steps) {
        folded->stride = stride;
        folded->count +=
            (stride > 0 ? section->element_size - within - runs->length : -within) / stride;
    }
    for (int i = 0; i < section->rank; i++) {
        const struct plait_dimension *dimension = &section->dimensions[i];
        int64_t index = element % dimension->extent;
        element /= dimension->extent;
        folded->at += (uintptr_t)(index * dimension->stride);
        if (steps % dimension->extent == 0) {
            steps /= dimension->extent;
            continue;
        }
        folded->count += (steps > 0 ? dimension->extent - 1 - index : -index) / steps;
        folded->stride = folded->count > 1 ? steps * dimension->stride : 0;
        steps = 0;
    }
    if (folded->count > runs->count - first)
        folded->count = runs->count - first;
    return folded->count;
}

static void copy_section_runs(const struct plait_walk *base, const struct plait_runs *runs)
{
    const struct plait_section_walk *walk =
        plait_container_of(base, struct plait_section_walk, walk);
    const struct plait_section *section = walk->section;
    const struct plait_walk direct = {.unpack = base->unpack};
    for (int64_t i = 0; i < runs->count;) {
        struct plait_runs folded;
        if (runs->count > 1 && runs->length <= section->element_size &&
            fold(section, runs, i, &folded)) {
            plait_runs_copy(&folded, base->unpack);
            i += folded.count;
            continue;
        }
        /* Any other run is a piece of the section's own stream. */
        struct plait_piece piece = {(int64_t)plait_runs_address(runs, i), runs->length,
                                    runs->stream + i * runs->stream_stride};
        plait_walk_shape(&direct, &walk->shape, (uintptr_t)section->memory.address, &piece);
        i++;
    }
}

void plait_section_start_walk(struct plait_section_walk *walk, const struct plait_section *section,
                              bool unpack)
{
    walk->walk = (struct plait_walk){unpack, copy_section_runs};
    walk->section = section;
    struct plait_shape shape = {.size = section->element_size};
    for (int i = 0; i < section->rank; i++) {
        const struct plait_dimension *dimension = &section->dimensions[i];
        walk->nodes[i] = (struct plait_node){.kind = PLAIT_NODE_STRIDED,
                                             .count = dimension->extent,
                                             .runs = dimension->extent * plait_shape_runs(&shape),
                                             .item = shape,
                                             .stride = dimension->stride};
        shape = (struct plait_shape){0, shape.size * dimension->extent, &walk->nodes[i]};
    }
    walk->shape = shape;
}
