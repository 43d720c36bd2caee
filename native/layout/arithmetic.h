/* The kernels of the predefined operations. */
#ifndef PLAIT_LAYOUT_ARITHMETIC_H
#define PLAIT_LAYOUT_ARITHMETIC_H

#include "layout/op.h"

/* `op` is a predefined handle, and valid on the predefined datatype `operand`. Each of these
 * gives NULL for what the other covers. */
plait_op_kernel *plait_arithmetic_find_vector(int op, const struct plait_datatype *operand);
plait_op_kernel *plait_arithmetic_find_scalar(int op, const struct plait_datatype *operand);

/* The bytes in the vectors used: the most that the CPU and op_vector_width allow. */
int plait_arithmetic_vector_bytes(void);

/* Kernels are found by a switch on this, since a table of them would be relocated at start-up. */
#define PLAIT_KERNEL_KEY(op, format) ((op)*16 + (int)(format))

#endif
