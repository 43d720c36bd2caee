/* The jobs that a head's ranks have spawned. Each has a head of its own: a child process, which
 * shares this one's standard output and error, and has a socket to it as its input. On that it
 * gets HERITAGE, whose words are the pool's address and a list of variables, and then the errand.
 */
#ifndef PLAIT_RUNTIME_DAEMON_BROOD_H
#define PLAIT_RUNTIME_DAEMON_BROOD_H

#include "base/list.h"
#include "runtime/tree/tree.h"

/* As the only argument, it makes mpirun such a head. */
#define PLAIT_SPAWNED_FLAG "--spawned"

struct plait_brood {
    struct plait_tree *tree;
    struct plait_list heads;
    int status; /* of the first head that ended with a failure, or 0 */
};

void plait_brood_init(struct plait_brood *brood, struct plait_tree *tree);

/* `variables` may be NULL. */
int plait_brood_start(struct plait_brood *brood, const struct plait_message *errand,
                      const char *pool, const struct plait_words *variables);

/* Sends each a SIGNAL, a DISMISS or an ORPHAN. */
void plait_brood_tell(struct plait_brood *brood, enum plait_message_type type, int number);

/* Tells of a child's end. One that is no such head is ignored. */
void plait_brood_reaped(struct plait_brood *brood, pid_t pid, int wait_status);

bool plait_brood_lives(const struct plait_brood *brood);

#endif
