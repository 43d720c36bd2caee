/* Memory that is more than an address: a Fortran section, or a Java buffer or array. A face embeds
 * this in a structure of its own: on its stack for a blocking call, else on the heap. */
#ifndef PLAIT_LAYOUT_MEMORY_H
#define PLAIT_LAYOUT_MEMORY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

#define PLAIT_SECTION_MAX_RANK 15

enum plait_memory_kind {
    PLAIT_MEMORY_HELD,    /* adjacent bytes at `address`, kept alive by their face */
    PLAIT_MEMORY_SECTION, /* strided elements, addressed as if they were adjacent */
    PLAIT_MEMORY_MOVABLE, /* adjacent bytes, reachable only through `access` */
};

struct plait_memory;

/* Called from whichever thread drives progress. Offsets are in bytes, of any alignment. */
struct plait_memory_access {
    /* The address of byte 0 until `unpin`. Pins may nest; nothing waits or calls back meanwhile. */
    char *(*pin)(struct plait_memory *memory);
    void (*unpin)(struct plait_memory *memory, char *address, int written);
    /* For one long run, where they are cheaper than a pin. Never called while anything is pinned.
     */
    void (*read)(struct plait_memory *memory, int64_t offset, void *to, int64_t bytes);
    void (*write)(struct plait_memory *memory, int64_t offset, const void *from, int64_t bytes);
    bool pin_is_cheap; /* it copies nothing, so a fragment is best reduced in place */
};

struct plait_memory {
    enum plait_memory_kind kind;
    int references;                               /* starts at 1, the face's own */
    void (*destroy)(struct plait_memory *memory); /* at the last release */
    int64_t size;                                 /* in bytes; views must stay inside */
    char *address;                                /* HELD, SECTION: the first element */
    const struct plait_memory_access *access;     /* MOVABLE */
};

struct plait_section {
    struct plait_memory memory;
    int64_t element_size;
    int rank;
    struct plait_dimension {
        int64_t extent, stride;           /* the stride is in bytes, and may be negative */
    } dimensions[PLAIT_SECTION_MAX_RANK]; /* the fastest first */
};

/* Merges dimensions that continue each other or the element, and sets `memory.kind` and `.size`.
 * A rank of 0 afterwards means that the section is contiguous. */
void plait_section_simplify(struct plait_section *section);

PLAIT_INLINE void plait_memory_retain(struct plait_memory *memory)
{
    memory->references++;
}

PLAIT_INLINE void plait_memory_release(struct plait_memory *memory)
{
    if (--memory->references == 0)
        memory->destroy(memory);
}

#endif
