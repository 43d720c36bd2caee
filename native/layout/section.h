/* Walks a datatype that is laid over a section as if the section's elements were adjacent. */
#ifndef PLAIT_LAYOUT_SECTION_H
#define PLAIT_LAYOUT_SECTION_H

#include "layout/memory.h"
#include "layout/walk.h"

struct plait_section_walk {
    struct plait_walk walk;
    const struct plait_section *section;
    struct plait_shape shape; /* the section's own */
    struct plait_node nodes[PLAIT_SECTION_MAX_RANK];
};

void plait_section_start_walk(struct plait_section_walk *walk, const struct plait_section *section,
                              bool unpack);

#endif
