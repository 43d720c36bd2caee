/* Service names. Each is kept on its publisher's host, for all of the user's processes there, and
 * by the pool of the publisher's job, for its jobs on all hosts. */
#ifndef PLAIT_DYNAMIC_NAMES_H
#define PLAIT_DYNAMIC_NAMES_H

#include "comm/info.h"

int plait_name_publish(const char *service_name, struct plait_info *info, const char *port_name);
int plait_name_unpublish(const char *service_name, struct plait_info *info, const char *port_name);
int plait_name_lookup(const char *service_name, struct plait_info *info, char *port_name);

/* Gives the names that were published while there was no pool to the one that a spawn founds. */
void plait_names_share(void);

/* Withdraws those that this process has published. */
void plait_names_stop(void);

#endif
