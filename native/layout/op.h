/* Reduction operations, predefined and the program's own. */
#ifndef PLAIT_LAYOUT_OP_H
#define PLAIT_LAYOUT_OP_H

#include <stdbool.h>
#include <stdint.h>

#include "base/object.h"
#include "layout/view.h"

/* A program's operation, as its face supplies it. `call` gets plain addresses laid out by `type`,
 * at most INT_MAX items at a time, and computes inout = in op inout. */
struct plait_op_callback {
    void (*call)(void *state, void *in, void *inout, int64_t count, struct plait_datatype *type);
    void *state;
    void (*destroy)(void *state); /* may be NULL */
};

/* out[i] = left[i] op right[i] over `bytes` of packed elements, at any alignment. `out` may be
 * `left` or `right`. */
typedef void plait_op_kernel(const void *left, const void *right, void *out, int64_t bytes);

enum { PLAIT_DATATYPE_HANDLES = 256 }; /* the predefined ones, from MPI_DATATYPE_NULL on */

struct plait_op {
    struct plait_object object;
    bool commutative;
    struct plait_op_callback callback; /* `call` is NULL for a predefined operation */
    /* Those found so far, by the operand's handle. Threads that find one at once store the same. */
    plait_op_kernel *_Atomic *kernels;
};

int plait_op_create(const struct plait_op_callback *callback, int commute, struct plait_op **out);

/* That of a predefined operation: "MPI_SUM". */
const char *plait_op_name(const struct plait_op *op);

/* NULL unless `type` is predefined, and the operation has been applied to it before. */
PLAIT_INLINE plait_op_kernel *plait_op_known_kernel(const struct plait_op *op,
                                                    const struct plait_datatype *type)
{
    unsigned slot = (unsigned)(type->object.index - PLAIT_DATATYPE_NULL);
    return plait_likely(slot < PLAIT_DATATYPE_HANDLES) ? op->kernels[slot] : NULL;
}

int plait_op_check_fully(const struct plait_op *op, const struct plait_datatype *type);

/* Refuses an operation that the standard does not define on this datatype. */
PLAIT_INLINE int plait_op_check(const struct plait_op *op, const struct plait_datatype *type)
{
    return plait_likely(plait_op_known_kernel(op, type)) ? PLAIT_OK
                                                         : plait_op_check_fully(op, type);
}

/* The kernel, if the operation is predefined and valid on `type`. Otherwise NULL. The caller cuts
 * its fragments to fit the elements. */
plait_op_kernel *plait_op_find_any_kernel(const struct plait_op *op,
                                          const struct plait_datatype *type);

/* The same, if the size of a packed element divides 32, so that fragments hold whole ones. */
PLAIT_INLINE plait_op_kernel *plait_op_find_kernel(const struct plait_op *op,
                                                   const struct plait_datatype *type)
{
    plait_op_kernel *kernel = plait_op_known_kernel(op, type);
    if (plait_unlikely(!kernel))
        kernel = plait_op_find_any_kernel(op, type);
    return kernel && (type->operand->size & (type->operand->size - 1)) == 0 ? kernel : NULL;
}

/* Reduces a fragment as it arrives: over `bytes` of the streams from `offset`, out = fragment op
 * operand, or the other way round. `out` may be the same buffer as `operand`. */
void plait_op_combine(plait_op_kernel *kernel, const void *fragment, bool fragment_is_left,
                      const struct plait_view *operand, const struct plait_view *out,
                      int64_t offset, int64_t bytes);

/* inout = in op inout, for any checked operation and any two views of one count and datatype. */
int plait_op_reduce(const struct plait_op *op, const struct plait_view *in,
                    const struct plait_view *inout);

int plait_op_free(struct plait_op **op);
int plait_op_commutative(struct plait_op *op, int *commute);
int plait_op_reduce_local(const struct plait_view *in, const struct plait_view *inout,
                          struct plait_op *op);

#endif
