/* Rankfiles: "rank 0=node1 slot=1:0-2". */
#ifndef PLAIT_RUNTIME_PLACE_RANKFILE_H
#define PLAIT_RUNTIME_PLACE_RANKFILE_H

#include "runtime/place/roster.h"
#include "runtime/place/wishes.h"

/* Reads wishes->file into wishes->pins, which then has every rank from 0 up, in order. A pin's
 * `host` is an index into `roster`, which gets one mention for each line. */
int plait_rankfile_read(struct plait_wishes *wishes, struct plait_roster *roster);

#endif
