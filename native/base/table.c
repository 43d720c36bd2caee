#include "base/table.h"

#include <stdlib.h>

#include "base/error.h"

enum { FIRST_BITS = 6, GROWTH_BITS = 2 };

static bool allocate(struct plait_table *table, unsigned bits)
{
    size_t bucket_count = (size_t)1 << bits;
    struct plait_list *buckets = malloc(bucket_count * sizeof *buckets);
    if (!buckets)
        return false;
    for (size_t i = 0; i < bucket_count; i++)
        plait_list_init(&buckets[i]);
    *table =
        (struct plait_table){.buckets = buckets, .bucket_count = bucket_count, .shift = 64 - bits};
    return true;
}

int plait_table_create(struct plait_table *table)
{
    if (!allocate(table, FIRST_BITS))
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for a hash table");
    return PLAIT_OK;
}

void plait_table_destroy(struct plait_table *table)
{
    free(table->buckets);
    *table = (struct plait_table){0};
}

void plait_table_each(struct plait_table *table, void (*visit)(struct plait_entry *, void *state),
                      void *state)
{
    for (size_t i = 0; i < table->bucket_count; i++)
        plait_list_each (link, &table->buckets[i])
            visit(plait_container_of(link, struct plait_entry, link), state);
}

static void move_entry(struct plait_entry *entry, void *larger)
{
    plait_list_append(plait_table_bucket(larger, entry->key), &entry->link);
}

void plait_table_grow(struct plait_table *table)
{
    struct plait_table larger;
    if (!allocate(&larger, 64 - table->shift + GROWTH_BITS))
        return;
    plait_table_each(table, move_entry, &larger);
    larger.count = table->count;
    free(table->buckets);
    *table = larger;
}
