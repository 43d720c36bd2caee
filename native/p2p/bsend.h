#ifndef PLAIT_P2P_BSEND_H
#define PLAIT_P2P_BSEND_H

/* Forgets the attached buffer, and any message in it that was never received. */
void plait_bsend_stop(void);

#endif
