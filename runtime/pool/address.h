/* The address of a virtual machine, as users pass it on. It is one line:
 *
 *     plait-dvm 1 TICKET
 *
 * where 1 is the version of this form, and the ticket is that of tree/ticket.h. Whoever can read it
 * can run programs as the machine's owner. */
#ifndef PLAIT_RUNTIME_POOL_ADDRESS_H
#define PLAIT_RUNTIME_POOL_ADDRESS_H

#define PLAIT_ADDRESS_MARK "plait-dvm "

/* Writes the line to a file that only its owner can read, or for "-" and "+" to standard output
 * and error. */
int plait_address_report(const char *path, const char *ticket);

/* Removes that file, unless another machine has written it since. */
void plait_address_retract(const char *path, const char *ticket);

/* Lets "search" find the machine for as long as the descriptor, which may be -1, is open. */
int plait_address_register(const char *ticket);

/* Gives the ticket that "file:PATH", "search", "pid:N" or a path stands for. The caller frees it.
 */
int plait_address_find(const char *wish, char **ticket);

#endif
