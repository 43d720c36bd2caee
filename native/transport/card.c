/* As bytes, a card is its host name and `absent`, each ended by a zero, and then for each entry its
 * name likewise, two bytes each for the priority and the size of the address, and the address. */
#include "transport/card.h"

#include <stdio.h>
#include <string.h>

static bool put(unsigned char *bytes, size_t *used, const void *piece, size_t size)
{
    if (size > PLAIT_CARD_ROOM - *used)
        return false;
    if (size)
        memcpy(bytes + *used, piece, size);
    *used += size;
    return true;
}

static bool put_text(unsigned char *bytes, size_t *used, const char *text)
{
    return put(bytes, used, text, strlen(text) + 1);
}

size_t plait_card_write(const struct plait_card *card, unsigned char bytes[PLAIT_CARD_ROOM])
{
    size_t used = 0;
    bool fits = put_text(bytes, &used, card->host_name) && put_text(bytes, &used, card->absent);
    for (int i = 0; i < card->count && fits; i++) {
        const struct plait_card_entry *entry = &card->entries[i];
        uint16_t numbers[] = {(uint16_t)entry->priority, (uint16_t)entry->address_size};
        fits = put_text(bytes, &used, entry->name) && put(bytes, &used, numbers, sizeof numbers) &&
               put(bytes, &used, entry->address, entry->address_size);
    }
    return fits ? used : 0;
}

struct reader {
    const unsigned char *next;
    size_t left;
};

static const void *take(struct reader *reader, size_t size)
{
    if (size > reader->left)
        return NULL;
    reader->next += size;
    reader->left -= size;
    return reader->next - size;
}

static const char *take_text(struct reader *reader)
{
    return take(reader, strnlen((const char *)reader->next, reader->left) + 1);
}

static bool take_entry(struct reader *reader, struct plait_card_entry *entry)
{
    uint16_t numbers[2];
    entry->name = take_text(reader);
    const void *bytes = entry->name ? take(reader, sizeof numbers) : NULL;
    if (!bytes)
        return false;
    memcpy(numbers, bytes, sizeof numbers);
    entry->priority = numbers[0];
    entry->address_size = numbers[1];
    entry->address = take(reader, entry->address_size);
    return entry->address;
}

bool plait_card_read(const unsigned char *bytes, size_t size, struct plait_card *card)
{
    struct reader reader = {bytes, size};
    card->host_name = take_text(&reader);
    card->absent = take_text(&reader);
    if (!card->host_name || !card->absent)
        return false;
    for (card->count = 0; reader.left; card->count++)
        if (card->count == PLAIT_TRANSPORT_LIMIT ||
            !take_entry(&reader, &card->entries[card->count]))
            return false;
    return true;
}

const struct plait_card_entry *plait_card_find(const struct plait_card *card, const char *name)
{
    for (int i = 0; i < card->count; i++)
        if (strcmp(card->entries[i].name, name) == 0)
            return &card->entries[i];
    return NULL;
}

static struct plait_side side_of(const struct plait_card *card,
                                 const struct plait_card_entry *entry)
{
    return (struct plait_side){.place = card->place,
                               .host_name = card->host_name,
                               .address = entry->address,
                               .address_size = entry->address_size};
}

/* Whether a transport that `self` has joins the two. */
static bool joins(const struct plait_transport *transport, const struct plait_card *self,
                  const struct plait_card *peer, const char **why)
{
    const struct plait_card_entry *other =
        transport ? plait_card_find(peer, transport->name) : NULL;
    if (!other) {
        *why = transport ? "the peer does not have it" : "this rank has not loaded it";
        return false;
    }
    struct plait_side near = side_of(self, plait_card_find(self, transport->name));
    struct plait_side far = side_of(peer, other);
    return transport->reaches(&near, &far, why);
}

void plait_card_list_obstacles(const struct plait_transport_set *loaded, const struct plait_card *a,
                               const struct plait_card *b, char *text, size_t room)
{
    for (int i = 0; i < a->count; i++) {
        const char *name = a->entries[i].name, *why = "";
        if (strcmp(name, "self") != 0 && plait_card_find(b, name) &&
            !joins(plait_transport_find(loaded, name), a, b, &why))
            plait_add_reason(text, room, "%s cannot: %s", name, why);
    }
}

void plait_card_choose(const struct plait_transport_set *loaded, const struct plait_card *self,
                       const struct plait_card *peer, struct plait_choice *out)
{
    int best = 0;
    out->transport = NULL;
    out->reasons[0] = '\0';
    for (int i = 0; i < self->count; i++) {
        const struct plait_card_entry *own = &self->entries[i];
        const struct plait_transport *transport = plait_transport_find(loaded, own->name);
        const char *why = "";
        if (!joins(transport, self, peer, &why)) {
            plait_add_reason(out->reasons, sizeof out->reasons, "%s cannot: %s", own->name, why);
            continue;
        }
        const struct plait_card_entry *other = plait_card_find(peer, own->name);
        int priority = own->priority < other->priority ? own->priority : other->priority;
        plait_add_reason(out->reasons, sizeof out->reasons, "%s has priority %d: %s", own->name,
                         priority, why);
        /* Names break a tie, since the two sides may list their transports in different orders. */
        if (!out->transport || priority > best ||
            (priority == best && strcmp(own->name, out->transport->name) < 0)) {
            best = priority;
            out->transport = transport;
            out->peer = side_of(peer, other);
        }
    }
    if (*self->absent)
        plait_add_reason(out->reasons, sizeof out->reasons, "%s", self->absent);
}

void plait_card_describe(const struct plait_card *card, char *text, size_t room)
{
    size_t used = (size_t)snprintf(text, room, "rank %d on host %s has", (int)card->place.name.rank,
                                   card->host_name);
    for (int i = 0; i < card->count && used < room; i++)
        used += (size_t)snprintf(text + used, room - used, "%s %s", i ? "," : "",
                                 card->entries[i].name);
    if (*card->absent && used < room)
        snprintf(text + used, room - used, " (%s)", card->absent);
}
