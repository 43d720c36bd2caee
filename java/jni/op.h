/* A Java user function as the engine's operation. */
#ifndef PLAIT_JAVA_OP_H
#define PLAIT_JAVA_OP_H

#include "java/jni/call.h"
#include "layout/op.h"

/* An operation that calls an mpi.Reduction, for the caller to free; NULL after a fault. */
struct plait_op *plait_java_op_create(struct java_call *call, jobject reduction);

#endif
