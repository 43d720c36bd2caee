#include "runtime/daemon/cards.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/process/words.h"

struct slot {
    struct plait_entry entry;
    void *bytes; /* NULL until the card comes */
    size_t size;
    int *askers;
    size_t asker_count;
};

static struct slot *slot_of(struct plait_cards *cards, struct plait_name name)
{
    struct plait_key key = {name.job, (uint64_t)name.rank};
    struct plait_entry *entry = plait_table_find(&cards->table, key);
    if (entry)
        return plait_container_of(entry, struct slot, entry);
    struct slot *slot = plait_must(calloc(1, sizeof *slot));
    slot->entry.key = key;
    plait_table_add(&cards->table, &slot->entry);
    return slot;
}

bool plait_cards_ask(struct plait_cards *cards, struct plait_name name, int asker)
{
    struct slot *slot = slot_of(cards, name);
    if (slot->bytes) {
        cards->deliver(cards->state, asker, &(struct plait_card){name, slot->bytes, slot->size});
        return false;
    }
    slot->askers = plait_must(reallocarray(slot->askers, slot->asker_count + 1, sizeof asker));
    slot->askers[slot->asker_count++] = asker;
    return slot->asker_count == 1;
}

void plait_cards_put(struct plait_cards *cards, const struct plait_card *card)
{
    struct slot *slot = slot_of(cards, card->name);
    slot->bytes = plait_must(realloc(slot->bytes, card->size + 1));
    slot->size = card->size;
    memcpy(slot->bytes, card->bytes, card->size);
    for (size_t i = 0; i < slot->asker_count; i++)
        cards->deliver(cards->state, slot->askers[i], card);
    slot->asker_count = 0;
}

void plait_cards_init(struct plait_cards *cards)
{
    plait_must(plait_table_create(&cards->table) ? NULL : cards);
}

static void free_slot(struct plait_entry *entry, void *table)
{
    struct slot *slot = plait_container_of(entry, struct slot, entry);
    plait_table_remove(table, entry);
    free(slot->bytes);
    free(slot->askers);
    free(slot);
}

void plait_cards_release(struct plait_cards *cards)
{
    plait_table_each(&cards->table, free_slot, &cards->table);
    plait_table_destroy(&cards->table);
}
