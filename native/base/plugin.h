/* Opens modules: shared objects that each export one table of functions. */
#ifndef PLAIT_BASE_PLUGIN_H
#define PLAIT_BASE_PLUGIN_H

/* Looks for plait_FRAMEWORK_NAME.so in mca_base_component_path, then in plait/ beside the library,
 * and gives its symbol plait_FRAMEWORK_NAME, or NULL if there is no such file. Signal dispositions
 * are put back as they were: some network libraries seize them as they load, which kills a JVM. */
int plait_plugin_open(const char *framework, const char *name, const void **out);

#endif
