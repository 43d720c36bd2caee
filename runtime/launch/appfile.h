/* --app: a file with one program to a line. */
#ifndef PLAIT_RUNTIME_LAUNCH_APPFILE_H
#define PLAIT_RUNTIME_LAUNCH_APPFILE_H

#include "runtime/launch/options.h"

enum { PLAIT_APP_FILE_PROGRAM_LIMIT = 16384 };

/* Puts the file's programs in place of the one in `options`, which has only options. Those are
 * the defaults of every line. */
int plait_app_file_read(struct plait_options *options);

#endif
