/* What a rank needs to reach its daemon. It travels in the environment, which other users cannot
 * read, and never on a command line, which they can. */
#ifndef PLAIT_RUNTIME_WIRE_CONTACT_H
#define PLAIT_RUNTIME_WIRE_CONTACT_H

#include <stdbool.h>
#include <stdint.h>

#include "runtime/wire/frame.h"

#define PLAIT_CONTACT_VARIABLE "PLAIT_CONTACT"

enum { PLAIT_CONTACT_TEXT = 64 };

struct plait_contact {
    uint64_t address; /* names the daemon's socket */
    unsigned char secret[PLAIT_WIRE_SECRET];
    int rank;
};

/* "address:secret:rank", the first two in hexadecimal. */
void plait_contact_format(const struct plait_contact *contact, char out[PLAIT_CONTACT_TEXT]);
bool plait_contact_parse(const char *text, struct plait_contact *out);

/* In hexadecimal. Formatting returns `out`; parsing returns the text that follows, or NULL. */
const char *plait_secret_format(const unsigned char *secret, char out[2 * PLAIT_WIRE_SECRET + 1]);
const char *plait_secret_parse(const char *text, unsigned char out[PLAIT_WIRE_SECRET]);

/* Takes the same time wherever the secrets differ. */
bool plait_secret_equal(const unsigned char *a, const unsigned char *b);

#endif
