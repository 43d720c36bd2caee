/* What --explain says about transports. */
#ifndef PLAIT_TRANSPORT_EXPLAIN_H
#define PLAIT_TRANSPORT_EXPLAIN_H

#include "transport/card.h"

typedef int plait_card_source(int rank, unsigned char bytes[PLAIT_CARD_ROOM],
                              struct plait_card *card);

/* Reads the cards of a whole job, and prints a line for each class of pairs of ranks: those that
 * get the same choice for the same reasons. */
int plait_explain_transports(const struct plait_transport_set *loaded, int size,
                             plait_card_source *fetch);

#endif
