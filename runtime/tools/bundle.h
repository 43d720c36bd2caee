/* plait_info --bundle: a copy of just what a host needs to run jobs. */
#ifndef PLAIT_RUNTIME_TOOLS_BUNDLE_H
#define PLAIT_RUNTIME_TOOLS_BUNDLE_H

/* Makes `folder`, which must not exist, from the tree that this program is in. After a failure the
 * folder is gone again. */
int plait_bundle_write(const char *folder);

#endif
