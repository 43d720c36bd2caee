#include "runtime/wire/contact.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char digits[] = "0123456789abcdef";

void plait_contact_format(const struct plait_contact *contact, char out[PLAIT_CONTACT_TEXT])
{
    char secret[2 * PLAIT_WIRE_SECRET + 1] = "";
    for (size_t i = 0; i < PLAIT_WIRE_SECRET; i++) {
        secret[2 * i] = digits[contact->secret[i] >> 4];
        secret[2 * i + 1] = digits[contact->secret[i] & 15];
    }
    snprintf(out, PLAIT_CONTACT_TEXT, "%016" PRIx64 ":%s:%d", contact->address, secret,
             contact->rank);
}

static bool is_field(const char *text, size_t length)
{
    return strspn(text, digits) == length && text[length] == ':';
}

bool plait_contact_parse(const char *text, struct plait_contact *out)
{
    const size_t address_length = 16, secret_length = 2 * sizeof out->secret;
    if (!is_field(text, address_length))
        return false;
    const char *secret = text + address_length + 1;
    if (!is_field(secret, secret_length))
        return false;
    const char *rank = secret + secret_length + 1;
    if (!*rank || rank[strspn(rank, "0123456789")] || strtoull(rank, NULL, 10) > INT_MAX)
        return false;

    out->address = strtoull(text, NULL, 16);
    for (size_t i = 0; i < PLAIT_WIRE_SECRET; i++) {
        const char pair[] = {secret[2 * i], secret[2 * i + 1], 0};
        out->secret[i] = (unsigned char)strtoul(pair, NULL, 16);
    }
    out->rank = (int)strtol(rank, NULL, 10);
    return true;
}

bool plait_contact_admits(const struct plait_contact *contact, const unsigned char *secret)
{
    unsigned difference = 0;
    for (size_t i = 0; i < PLAIT_WIRE_SECRET; i++)
        difference |= contact->secret[i] ^ secret[i];
    return difference == 0;
}
