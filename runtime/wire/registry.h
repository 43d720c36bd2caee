/* Names that one user's processes on one host share, with no server and no file. A name is an
 * anonymous file that its owner holds open, and that others find under /proc. So it ends with its
 * owner, and the kernel keeps other users from reading it or planting one. */
#ifndef PLAIT_RUNTIME_WIRE_REGISTRY_H
#define PLAIT_RUNTIME_WIRE_REGISTRY_H

#include <stdbool.h>
#include <sys/types.h>

enum { PLAIT_REGISTRY_TEXT = 2048 }; /* of a key or a value, with the terminator */

/* Each has keys of its own. */
enum plait_shelf { PLAIT_SHELF_SERVICES, PLAIT_SHELF_MACHINES };

struct plait_registry_entry {
    pid_t owner;
    char key[PLAIT_REGISTRY_TEXT], value[PLAIT_REGISTRY_TEXT];
};

/* Returns the descriptor that keeps the entry, or -1 with errno set. Keys may repeat. */
int plait_registry_add(enum plait_shelf shelf, const char *key, const char *value);

/* Calls `visit` for each entry of that key, until it returns false. `path` is the entry's file:
 * truncating it withdraws the entry. */
typedef bool plait_registry_visit(void *state, const struct plait_registry_entry *entry,
                                  const char *path);
void plait_registry_search(enum plait_shelf shelf, const char *key, plait_registry_visit *visit,
                           void *state);

/* Withdraws one entry of that key and value, whoever owns it. False if there is none. */
bool plait_registry_withdraw(enum plait_shelf shelf, const char *key, const char *value);

#endif
