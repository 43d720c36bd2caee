/* The tool information interface. Its procedures return MPI_T_ERR_ codes and describe nothing. An
 * output of a `get_info` may be NULL. Handles are addresses, and are checked before use. */
#ifndef PLAIT_TOOL_TOOL_H
#define PLAIT_TOOL_TOOL_H

#include "base/ints.h"
#include "comm/info.h"
#include "layout/datatype.h"

/* The interface has a lock of its own, since any thread may use it at any thread level. A face
 * holds it for each call, and takes it after the engine's. `enter` takes it even if it fails. */
int plait_tool_enter(bool needs_start);
void plait_tool_leave(void);

int plait_tool_init_thread(int required, int *provided);
int plait_tool_finalize(void);

int plait_tool_enum_get_info(void *enumtype, int *num, char *name, int *name_len);
int plait_tool_enum_get_item(void *enumtype, int index, int *value, char *name, int *name_len);

int plait_cvar_get_num(int *num_cvar);
int plait_cvar_get_index(const char *name, int *cvar_index);
int plait_cvar_get_info(int cvar_index, char *name, int *name_len, int *verbosity,
                        struct plait_datatype **datatype, void **enumtype, char *desc,
                        int *desc_len, int *bind, int *scope);
int plait_cvar_handle_alloc(int cvar_index, void **handle, int *count);
int plait_cvar_handle_free(void **handle);
int plait_cvar_read(void *handle, void *buf);
int plait_cvar_write(void *handle, const void *buf);

int plait_pvar_get_num(int *num_pvar);
int plait_pvar_get_index(const char *name, int var_class, int *pvar_index);
int plait_pvar_get_info(int pvar_index, char *name, int *name_len, int *verbosity, int *var_class,
                        struct plait_datatype **datatype, void **enumtype, char *desc,
                        int *desc_len, int *bind, int *readonly, int *continuous, int *atomic);
int plait_pvar_session_create(void **session);
int plait_pvar_session_free(void **session);
int plait_pvar_handle_alloc(void *session, int pvar_index, void **handle, int *count);
int plait_pvar_handle_free(void *session, void **handle);
int plait_pvar_start(void *session, void *handle);
int plait_pvar_stop(void *session, void *handle);
int plait_pvar_reset(void *session, void *handle);
int plait_pvar_read(void *session, void *handle, void *buf);
int plait_pvar_readreset(void *session, void *handle, void *buf);
int plait_pvar_write(void *session, void *handle, const void *buf);

int plait_source_get_num(int *num_sources);
int plait_source_get_info(int source_index, char *name, int *name_len, char *desc, int *desc_len,
                          int *ordering, int64_t *ticks_per_second, int64_t *max_ticks,
                          struct plait_info **info);
int plait_source_get_timestamp(int source_index, int64_t *timestamp);

/* A tool's function, and the face's way of calling it. `function` is NULL for none. */
struct plait_event_callback {
    void (*function)(void);
    void (*call)(const struct plait_event_callback *callback, void *registration, int safety,
                 void *instance, int64_t dropped);
    void *user_data;
};

enum { PLAIT_EVENT_SOURCE = 0 }; /* the only one */

int plait_event_get_num(int *num_events);
int plait_event_get_index(const char *name, int *event_index);
int plait_event_get_info(int event_index, char *name, int *name_len, int *verbosity,
                         struct plait_ints datatypes, struct plait_ints displacements,
                         int *num_elements, void **enumtype, struct plait_info **info, char *desc,
                         int *desc_len, int *bind);
int plait_event_handle_alloc(int event_index, void **registration);
int plait_event_handle_free(void *registration, const struct plait_event_callback *last);
int plait_event_register_callback(void *registration, int safety,
                                  const struct plait_event_callback *callback);
int plait_event_set_dropped_handler(void *registration, const struct plait_event_callback *handler);

/* No hint means anything, so these only check their arguments and give an empty object. */
int plait_event_set_hints(void *registration, int safety);
int plait_event_get_hints(void *registration, int safety, struct plait_info **info_used);

int plait_event_read(void *instance, int element_index, void *buffer);
int plait_event_copy(void *instance, void *buffer);
int plait_event_get_timestamp(void *instance, int64_t *timestamp);
int plait_event_get_source(void *instance, int *source_index);

int plait_category_get_num(int *num_cat);
int plait_category_changed(int *update_number);
int plait_category_get_index(const char *name, int *cat_index);
int plait_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                            int *num_cvars, int *num_pvars, int *num_categories);
int plait_category_get_num_events(int cat_index, int *num_events);

enum plait_member {
    PLAIT_MEMBER_CVAR,
    PLAIT_MEMBER_PVAR,
    PLAIT_MEMBER_EVENT,
    PLAIT_MEMBER_CATEGORY
};

int plait_category_get_members(int cat_index, int len, int *indices, enum plait_member kind);

#endif
