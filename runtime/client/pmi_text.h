/* The texts of version 1 of the Process Management Interface. */
#ifndef PLAIT_RUNTIME_CLIENT_PMI_TEXT_H
#define PLAIT_RUNTIME_CLIENT_PMI_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Copies the value of `name` from a line of name=value words. False if it is absent or has no
 * room. */
bool plait_pmi_read_field(const char *line, const char *name, char *out, size_t room);

/* The same for a decimal number that fits an int. */
bool plait_pmi_read_number(const char *line, const char *name, int *out);

/* Gives each of `size` ranks its host's number, below `size`, from "(vector,(0,2,4),(2,1,1))". A
 * block is a first host, a count of hosts and the ranks on each; the blocks repeat as needed. */
bool plait_pmi_read_mapping(const char *text, int size, int *hosts);

/* Values are short and cannot hold every byte, so bytes travel in parts: hexadecimal digits, then
 * '+' if another part follows and '.' if none does. A part takes 2 * size + 2 characters. */
void plait_pmi_write_part(const unsigned char *bytes, size_t size, bool more, char *out);

/* `*size` is the room in `bytes`, and becomes the count. A part with a successor is not empty. */
bool plait_pmi_read_part(const char *text, unsigned char *bytes, size_t *size, bool *more);

#endif
