/* Requests that the program itself carries out. */
#ifndef PLAIT_P2P_GENERALIZED_H
#define PLAIT_P2P_GENERALIZED_H

#include "layout/status.h"

struct plait_generalized_callbacks {
    int (*query)(void *state, struct plait_status *status);
    int (*free)(void *state);
    int (*cancel)(void *state, int complete);
    void *state;
    void (*destroy)(void *state); /* after `free`; may be NULL */
};

int plait_generalized_start(const struct plait_generalized_callbacks *callbacks, int *handle);
int plait_generalized_complete(int handle);

#endif
