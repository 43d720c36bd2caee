/* A Java error handler as the engine's. */
#ifndef PLAIT_JAVA_ERRHANDLER_H
#define PLAIT_JAVA_ERRHANDLER_H

#include "comm/errhandler.h"
#include "java/jni/call.h"

/* A new handler for `own`, or if that is NULL, the one with this handle. NULL after a fault. */
struct plait_errhandler *plait_java_errhandler(struct java_call *call, enum plait_kind kind,
                                               int handle, jobject own);
void plait_java_errhandler_done(struct plait_errhandler *errhandler, jobject own);

/* Gives an object Java's default in place of C's. */
int plait_java_throw_on_errors(struct plait_object *owner);

#endif
