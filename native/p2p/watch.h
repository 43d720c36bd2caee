/* Waiting for requests without completing them, for a face that has one thread wait for many. */
#ifndef PLAIT_P2P_WATCH_H
#define PLAIT_P2P_WATCH_H

#include <stdbool.h>

/* Waits until some of the requests are done or gone, and sets their handles to the null one. */
void plait_requests_watch(int *handles, int count);

/* Ends the wait above early: the current one, or else the next. */
void plait_requests_nudge(void);

/* Whether waiting for the request would return at once. It reports no fault of the request's. */
bool plait_request_is_over(int handle);

#endif
