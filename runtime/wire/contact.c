#include "runtime/wire/contact.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789abcdef";

const char *plait_secret_format(const unsigned char *secret, char out[2 * PLAIT_WIRE_SECRET + 1])
{
    char *next = out;
    for (size_t i = 0; i < PLAIT_WIRE_SECRET; i++) {
        *next++ = digits[secret[i] >> 4];
        *next++ = digits[secret[i] & 15];
    }
    *next = 0;
    return out;
}

const char *plait_secret_parse(const char *text, unsigned char out[PLAIT_WIRE_SECRET])
{
    if (strspn(text, digits) != (size_t)2 * PLAIT_WIRE_SECRET)
        return NULL;
    for (size_t i = 0; i < PLAIT_WIRE_SECRET; i++, text += 2)
        out[i] = (unsigned char)strtoul((const char[]){text[0], text[1], 0}, NULL, 16);
    return text;
}

bool plait_secret_equal(const unsigned char *a, const unsigned char *b)
{
    unsigned difference = 0;
    for (size_t i = 0; i < PLAIT_WIRE_SECRET; i++)
        difference |= a[i] ^ b[i];
    return difference == 0;
}

void plait_contact_format(const struct plait_contact *contact, char out[PLAIT_CONTACT_TEXT])
{
    char secret[2 * PLAIT_WIRE_SECRET + 1];
    snprintf(out, PLAIT_CONTACT_TEXT, "%016" PRIx64 ":%s:%d", contact->address,
             plait_secret_format(contact->secret, secret), contact->rank);
}

bool plait_contact_parse(const char *text, struct plait_contact *out)
{
    const size_t address_length = 16;
    if (strspn(text, digits) != address_length || text[address_length] != ':')
        return false;
    const char *rank = plait_secret_parse(text + address_length + 1, out->secret);
    if (!rank || *rank++ != ':')
        return false;
    if (!*rank || rank[strspn(rank, "0123456789")] || strtoull(rank, NULL, 10) > INT_MAX)
        return false;
    out->address = strtoull(text, NULL, 16);
    out->rank = (int)strtol(rank, NULL, 10);
    return true;
}
