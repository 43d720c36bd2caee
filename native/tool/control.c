/* Control variables: the registry's parameters, under the same names and in the same order. The
 * engine reads them as it opens, so they can be written until then. */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/param_parse.h"
#include "tool/parts.h"

static const char *const files[] = {
#define PLAIT_PARAM(name, type, fallback, minimum, maximum, help) __FILE__,
#include "base/params/all.def"
#undef PLAIT_PARAM
};

/* By the time that a rank runs, the launcher has acted on these. */
static const char *const launcher_files[] = {"launch.def", "place.def", "runtime.def"};

struct handle {
    struct plait_list link;
    enum plait_param param;
};

static struct plait_list handles = PLAIT_LIST_EMPTY(handles);

const char *plait_cvar_area(enum plait_param param, size_t *length)
{
    const char *name = strrchr(files[param], '/') + 1;
    *length = strcspn(name, ".");
    return name;
}

static bool is_writable(enum plait_param param)
{
    size_t length;
    const char *file = plait_cvar_area(param, &length);
    for (size_t i = 0; i < plait_countof(launcher_files); i++)
        if (strcmp(file, launcher_files[i]) == 0)
            return false;
    return !plait_tool_came_late;
}

static int datatype_of(const struct plait_param_row *row)
{
    if (row->type == PLAIT_VALUE_TEXT)
        return PLAIT_CHAR;
    bool is_narrow = row->minimum >= INT_MIN && row->maximum <= INT_MAX;
    return row->type != PLAIT_VALUE_SIZE && is_narrow ? PLAIT_INT : PLAIT_COUNT;
}

static bool is_index(int index)
{
    return index >= 0 && index < PLAIT_PARAM_COUNT;
}

int plait_cvar_get_num(int *num_cvar)
{
    *num_cvar = PLAIT_PARAM_COUNT;
    return PLAIT_OK;
}

int plait_cvar_get_index(const char *name, int *cvar_index)
{
    enum plait_param param;
    if (plait_param_find(name, &param) != PLAIT_OK)
        return PLAIT_T_ERR_INVALID_NAME;
    *cvar_index = (int)param;
    return PLAIT_OK;
}

int plait_cvar_get_info(int cvar_index, char *name, int *name_len, int *verbosity,
                        struct plait_datatype **datatype, void **enumtype, char *desc,
                        int *desc_len, int *bind, int *scope)
{
    if (!is_index(cvar_index))
        return PLAIT_T_ERR_INVALID_INDEX;
    const struct plait_param_row *row = plait_param_row(cvar_index);
    const void *boolean = &plait_tool_enums[PLAIT_ENUM_BOOLEAN];
    plait_tool_put_string(row->name, name, name_len);
    plait_tool_put_string(row->help, desc, desc_len);
    PLAIT_TOOL_PUT(verbosity, row->type == PLAIT_VALUE_SIZE ? PLAIT_T_VERBOSITY_TUNER_BASIC
                                                            : PLAIT_T_VERBOSITY_USER_BASIC);
    PLAIT_TOOL_PUT(datatype, plait_datatype_find(datatype_of(row)));
    PLAIT_TOOL_PUT(enumtype, row->type == PLAIT_VALUE_BOOL ? (void *)boolean : NULL);
    PLAIT_TOOL_PUT(bind, PLAIT_T_BIND_NO_OBJECT);
    PLAIT_TOOL_PUT(scope, is_writable(cvar_index) ? PLAIT_T_SCOPE_ALL_EQ : PLAIT_T_SCOPE_READONLY);
    return PLAIT_OK;
}

int plait_cvar_handle_alloc(int cvar_index, void **handle, int *count)
{
    if (!is_index(cvar_index))
        return PLAIT_T_ERR_INVALID_INDEX;
    struct handle *made = plait_tool_add(&handles, sizeof *made);
    if (!made)
        return PLAIT_T_ERR_OUT_OF_HANDLES;
    made->param = cvar_index;
    *handle = made;
    *count = 1;
    if (plait_param_row(cvar_index)->type == PLAIT_VALUE_TEXT) {
        size_t length = strlen(plait_param_text(cvar_index));
        if (is_writable(cvar_index) && length < PLAIT_PARAM_VALUE_LIMIT)
            length = PLAIT_PARAM_VALUE_LIMIT;
        *count += (int)length;
    }
    return PLAIT_OK;
}

int plait_cvar_handle_free(void **handle)
{
    if (!plait_tool_has(&handles, *handle))
        return PLAIT_T_ERR_INVALID_HANDLE;
    plait_tool_remove(*handle);
    *handle = NULL;
    return PLAIT_OK;
}

int plait_cvar_read(void *handle, void *buf)
{
    if (!plait_tool_has(&handles, handle))
        return PLAIT_T_ERR_INVALID_HANDLE;
    enum plait_param param = ((struct handle *)handle)->param;
    int datatype = datatype_of(plait_param_row(param));
    if (datatype == PLAIT_CHAR)
        memcpy(buf, plait_param_text(param), strlen(plait_param_text(param)) + 1);
    else
        plait_ints_set(
            (struct plait_ints){buf, datatype == PLAIT_INT ? sizeof(int) : sizeof(int64_t)}, 0,
            plait_param_number(param));
    return PLAIT_OK;
}

int plait_cvar_write(void *handle, const void *buf)
{
    if (!plait_tool_has(&handles, handle))
        return PLAIT_T_ERR_INVALID_HANDLE;
    enum plait_param param = ((struct handle *)handle)->param;
    if (!is_writable(param) || plait_phase != PLAIT_PHASE_NEW)
        return PLAIT_T_ERR_CVAR_SET_NEVER;
    if (!buf)
        return PLAIT_T_ERR_INVALID;
    int datatype = datatype_of(plait_param_row(param));
    char number[24];
    if (datatype != PLAIT_CHAR)
        snprintf(number, sizeof number, "%" PRId64,
                 datatype == PLAIT_INT ? *(const int *)buf : *(const int64_t *)buf);
    const char *text = datatype == PLAIT_CHAR ? buf : number;
    if (strnlen(text, PLAIT_PARAM_VALUE_LIMIT + 1) > PLAIT_PARAM_VALUE_LIMIT)
        return PLAIT_T_ERR_INVALID;
    int error = plait_param_override(param, text, "MPI_T_cvar_write");
    return !error ? PLAIT_OK : error == PLAIT_ERR_NO_MEM ? PLAIT_T_ERR_MEMORY : PLAIT_T_ERR_INVALID;
}

void plait_cvars_stop(void)
{
    plait_tool_clear(&handles);
}
