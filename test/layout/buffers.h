/* Random buffers of every kind of memory, whose bytes a test can reach without the engine. */
#ifndef PLAIT_TEST_LAYOUT_BUFFERS_H
#define PLAIT_TEST_LAYOUT_BUFFERS_H

#include "check.h"
#include "layout/view.h"

enum buffer_kind { PLAIN, HELD, SECTION, MOVABLE, BUFFER_KINDS };

struct buffer {
    struct plait_section section; /* as the engine sees it */
    struct plait_section given;   /* before it was simplified */
    enum buffer_kind kind;
    unsigned char *block;
    int64_t block_size, first; /* `first` is where byte 0 lies in the block */
};

static int pins;

static void fill_randomly(void *bytes, int64_t size)
{
    for (int64_t i = 0; i < size; i += 8) {
        uint64_t bits = check_random();
        memcpy((char *)bytes + i, &bits, (size_t)(size - i < 8 ? size - i : 8));
    }
}

static unsigned char *random_bytes(int64_t size)
{
    unsigned char *bytes = malloc((size_t)(size > 0 ? size : 1));
    CHECK(bytes);
    fill_randomly(bytes, size);
    return bytes;
}

static struct buffer *buffer_of(struct plait_memory *memory)
{
    return plait_container_of(memory, struct buffer, section.memory);
}

/* A pin gives a copy, as a checking JVM does: an address kept too long, or a write that is not
 * declared, then shows. */
static char *pin_copy(struct plait_memory *memory)
{
    char *copy = malloc((size_t)memory->size);
    CHECK(copy);
    pins++;
    return memcpy(copy, buffer_of(memory)->block, (size_t)memory->size);
}

static void unpin_copy(struct plait_memory *memory, char *address, int written)
{
    if (written)
        memcpy(buffer_of(memory)->block, address, (size_t)memory->size);
    free(address);
    pins--;
}

static unsigned char *reach_region(struct plait_memory *memory, int64_t offset, int64_t bytes)
{
    CHECK(pins == 0 && offset >= 0 && bytes > 0 && offset + bytes <= memory->size);
    return buffer_of(memory)->block + offset;
}

static void read_region(struct plait_memory *memory, int64_t offset, void *to, int64_t bytes)
{
    memcpy(to, reach_region(memory, offset, bytes), (size_t)bytes);
}

static void write_region(struct plait_memory *memory, int64_t offset, const void *from,
                         int64_t bytes)
{
    memcpy(reach_region(memory, offset, bytes), from, (size_t)bytes);
}

static void lay_out_section(struct buffer *buffer, int64_t size)
{
    static const int element_sizes[] = {1, 3, 4, 8, 8, 16, 40, 256};
    struct plait_section *section = &buffer->given;
    section->element_size = element_sizes[check_below(plait_countof(element_sizes))];
    section->rank = 1 + (int)check_below(4);
    int64_t span = section->element_size, held = span;
    for (int d = 0; d < section->rank; d++) {
        int64_t extent = d == section->rank - 1 ? size / held + 1 : 1 + check_below(6);
        int64_t stride = span + check_below(2) * check_below(20);
        if (check_below(4) == 0) {
            buffer->first += (extent - 1) * stride;
            stride = -stride;
        }
        section->dimensions[d] = (struct plait_dimension){extent, stride};
        span = extent * llabs(stride);
        held *= extent;
    }
    buffer->block_size = span;
}

/* At least `size` random bytes. */
static void create_buffer(struct buffer *buffer, enum buffer_kind kind, int64_t size)
{
    static const struct plait_memory_access access = {pin_copy, unpin_copy, read_region,
                                                      write_region, false};
    *buffer = (struct buffer){.kind = kind, .block_size = size, .given.element_size = size + !size};
    if (kind == SECTION)
        lay_out_section(buffer, size);
    buffer->block = random_bytes(buffer->block_size);
    buffer->section = buffer->given;
    struct plait_memory *memory = &buffer->section.memory;
    memory->address = (char *)buffer->block + buffer->first;
    plait_section_simplify(&buffer->section);
    if (kind == MOVABLE)
        *memory =
            (struct plait_memory){.kind = PLAIT_MEMORY_MOVABLE, .size = size, .access = &access};
}

/* Where in the block the byte at `offset` lies. */
static inline int64_t locate(const struct buffer *buffer, int64_t offset)
{
    const struct plait_section *section = &buffer->given;
    int64_t at = buffer->first + offset % section->element_size;
    int64_t element = offset / section->element_size;
    for (int d = 0; d < section->rank; d++) {
        at += element % section->dimensions[d].extent * section->dimensions[d].stride;
        element /= section->dimensions[d].extent;
    }
    return at;
}

static struct plait_view view_buffer(struct buffer *buffer, int64_t origin, int64_t count,
                                     struct plait_datatype *type)
{
    static const struct plait_view_names names = {"buf", "count", "datatype"};
    struct plait_view view = {(char *)(uintptr_t)origin, count, type, &buffer->section.memory};
    if (buffer->kind == PLAIN)
        view = (struct plait_view){(char *)((uintptr_t)buffer->block + (uintptr_t)origin), count,
                                   type, NULL};
    CHECK(type && plait_view_check(&view, &names) == PLAIT_OK);
    return view;
}

#endif
