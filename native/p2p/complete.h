/* Starting, completing, cancelling and freeing requests of every kind, by handle. A NULL status or
 * array of statuses is ignored. A fault is blamed on the request's communicator. */
#ifndef PLAIT_P2P_COMPLETE_H
#define PLAIT_P2P_COMPLETE_H

#include "base/ints.h"
#include "layout/status.h"

int plait_request_start(int *request);
int plait_request_startall(int count, struct plait_ints requests);
int plait_request_cancel(int *handle);
int plait_request_free(int *handle);

int plait_request_wait(int *request, struct plait_status *status);
int plait_request_waitany(int count, struct plait_ints requests, int *index,
                          struct plait_status *status);
int plait_request_waitall(int count, struct plait_ints requests, struct plait_status *statuses);
int plait_request_waitsome(int incount, struct plait_ints requests, int *outcount, int *indices,
                           struct plait_status *statuses);

int plait_request_test(int *request, int *flag, struct plait_status *status);
int plait_request_testany(int count, struct plait_ints requests, int *index, int *flag,
                          struct plait_status *status);
int plait_request_testall(int count, struct plait_ints requests, int *flag,
                          struct plait_status *statuses);
int plait_request_testsome(int incount, struct plait_ints requests, int *outcount, int *indices,
                           struct plait_status *statuses);

/* Like the tests, but the requests stay as they are. */
int plait_request_get_status(int request, int *flag, struct plait_status *status);
int plait_request_get_status_any(int count, struct plait_ints requests, int *index, int *flag,
                                 struct plait_status *status);
int plait_request_get_status_all(int count, struct plait_ints requests, int *flag,
                                 struct plait_status *statuses);
int plait_request_get_status_some(int incount, struct plait_ints requests, int *outcount,
                                  int *indices, struct plait_status *statuses);

#endif
