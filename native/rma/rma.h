/* One-sided procedures. An operation holds its views until it completes locally. A window's own
 * memory is a plain address, which its face keeps alive. Attributes and error handlers are in
 * comm/attribute.h and comm/errhandler.h. */
#ifndef PLAIT_RMA_RMA_H
#define PLAIT_RMA_RMA_H

#include <stdint.h>

#include "comm/comm.h"
#include "comm/info.h"
#include "layout/op.h"
#include "layout/view.h"

/* It starts with its `struct plait_object`. */
struct plait_win;

/* `info` may be NULL. The address of the memory is stored at `baseptr`. */
int plait_win_create(void *base, int64_t size, int64_t disp_unit, struct plait_info *info,
                     struct plait_comm *comm, struct plait_win **win);
int plait_win_allocate(int64_t size, int64_t disp_unit, struct plait_info *info,
                       struct plait_comm *comm, void *baseptr, struct plait_win **win);
int plait_win_allocate_shared(int64_t size, int64_t disp_unit, struct plait_info *info,
                              struct plait_comm *comm, void *baseptr, struct plait_win **win);
int plait_win_create_dynamic(struct plait_info *info, struct plait_comm *comm,
                             struct plait_win **win);
int plait_win_free(struct plait_win **win);

/* Ends the windows that the program has not freed, and their thread, before the transports close.
 */
void plait_rma_stop(void);

/* What the library has allocated or mapped for the ranks that this process reaches, or NULL.
 * Whoever retains it keeps that memory mapped after the window has gone. */
struct plait_memory *plait_win_memory(struct plait_win *win);

/* Gives a size of 0 and NULL for memory that this process cannot load from. */
int plait_win_shared_query(struct plait_win *win, int rank, int64_t *size, int64_t *disp_unit,
                           void *baseptr);
int plait_win_attach(struct plait_win *win, void *base, int64_t size);
int plait_win_detach(struct plait_win *win, const void *base);

int plait_win_get_group(struct plait_win *win, struct plait_group **group);
int plait_win_set_info(struct plait_win *win, struct plait_info *info);
int plait_win_get_info(struct plait_win *win, struct plait_info **info_used);
int plait_win_set_name(struct plait_win *win, const char *win_name);

/* `win` may be NULL: the null handle has a name too. */
int plait_win_get_name(struct plait_win *win, char *win_name, int *resultlen);

int plait_win_fence(int assertion, struct plait_win *win);
int plait_win_post(struct plait_group *group, int assertion, struct plait_win *win);
int plait_win_start(struct plait_group *group, int assertion, struct plait_win *win);
int plait_win_complete(struct plait_win *win);
int plait_win_wait(struct plait_win *win);
int plait_win_test(struct plait_win *win, int *flag);

int plait_win_lock(int lock_type, int rank, int assertion, struct plait_win *win);
int plait_win_unlock(int rank, struct plait_win *win);
int plait_win_lock_all(int assertion, struct plait_win *win);
int plait_win_unlock_all(struct plait_win *win);
int plait_win_flush(int rank, struct plait_win *win);
int plait_win_flush_all(struct plait_win *win);
int plait_win_flush_local(int rank, struct plait_win *win);
int plait_win_flush_local_all(struct plait_win *win);
int plait_win_sync(struct plait_win *win);

/* Lets the request-based forms be used in epochs of every kind, as Open MPI's Java programs do. */
void plait_win_allow_requests_anywhere(struct plait_win *win);

/* With a `request`, each of these four is its request-based form; NULL gives the plain one. */
int plait_rma_put(const struct plait_view *origin, int target_rank, int64_t target_disp,
                  int64_t target_count, struct plait_datatype *target_datatype,
                  struct plait_win *win, int *request);
int plait_rma_get(const struct plait_view *origin, int target_rank, int64_t target_disp,
                  int64_t target_count, struct plait_datatype *target_datatype,
                  struct plait_win *win, int *request);
int plait_rma_accumulate(const struct plait_view *origin, int target_rank, int64_t target_disp,
                         int64_t target_count, struct plait_datatype *target_datatype,
                         struct plait_op *op, struct plait_win *win, int *request);

/* With MPI_NO_OP, `origin` is not looked at, here and in plait_rma_fetch_and_op. */
int plait_rma_get_accumulate(const struct plait_view *origin, const struct plait_view *result,
                             int target_rank, int64_t target_disp, int64_t target_count,
                             struct plait_datatype *target_datatype, struct plait_op *op,
                             struct plait_win *win, int *request);

/* Each view is one item of the procedure's datatype. */
int plait_rma_fetch_and_op(const struct plait_view *origin, const struct plait_view *result,
                           int target_rank, int64_t target_disp, struct plait_op *op,
                           struct plait_win *win);
int plait_rma_compare_and_swap(const struct plait_view *origin, const struct plait_view *compare,
                               const struct plait_view *result, int target_rank,
                               int64_t target_disp, struct plait_win *win);

#endif
