#ifndef PLAIT_RUNTIME_PROCESS_JAVA_H
#define PLAIT_RUNTIME_PROCESS_JAVA_H

#include "runtime/process/app.h"

/* If the program is `java`, lets it find the package mpi, whose jar is in the folder `libraries`.
 */
void plait_java_extend(struct plait_app *app, const char *libraries);

#endif
