/* Categories: a root that has the performance variables and events, and under it one for each file
 * of the registry, with its parameters. */
#include <stdio.h>

#include "tool/parts.h"

enum { ROOT, NAME_SIZE = 32 };

static const char root_name[] = "plait";

/* The parameters of a file are adjacent. */
static int category_of(enum plait_param param)
{
    int category = ROOT + 1;
    size_t length;
    for (enum plait_param next = 1; next <= param; next++)
        category += strcmp(plait_cvar_area(next - 1, &length), plait_cvar_area(next, &length)) != 0;
    return category;
}

static int count_categories(void)
{
    return category_of(PLAIT_PARAM_COUNT - 1) + 1;
}

/* The indices of a category's members of one kind, which are a run. */
static int find_members(int category, enum plait_member kind, int *first)
{
    int count = 0;
    *first = kind == PLAIT_MEMBER_CATEGORY ? ROOT + 1 : 0;
    if (kind == PLAIT_MEMBER_CVAR) {
        for (enum plait_param param = 0; param < PLAIT_PARAM_COUNT; param++) {
            int own = category_of(param);
            *first += own < category;
            count += own == category;
        }
    } else if (category == ROOT && kind == PLAIT_MEMBER_PVAR) {
        plait_pvar_get_num(&count);
    } else if (category == ROOT && kind == PLAIT_MEMBER_EVENT) {
        plait_event_get_num(&count);
    } else if (category == ROOT) {
        count = count_categories() - 1;
    }
    return count;
}

static void name_category(int category, char name[NAME_SIZE])
{
    int first;
    size_t length = strlen(root_name);
    const char *text = find_members(category, PLAIT_MEMBER_CVAR, &first)
                           ? plait_cvar_area(first, &length)
                           : root_name;
    snprintf(name, NAME_SIZE, "%.*s", (int)length, text);
}

static bool is_index(int category)
{
    return category >= 0 && category < count_categories();
}

int plait_category_get_num(int *num_cat)
{
    *num_cat = count_categories();
    return PLAIT_OK;
}

/* Nothing is added while a process runs. */
int plait_category_changed(int *update_number)
{
    *update_number = 0;
    return PLAIT_OK;
}

int plait_category_get_index(const char *name, int *cat_index)
{
    for (int category = 0; is_index(category); category++) {
        char own[NAME_SIZE];
        name_category(category, own);
        if (strcmp(own, name) == 0) {
            *cat_index = category;
            return PLAIT_OK;
        }
    }
    return PLAIT_T_ERR_INVALID_NAME;
}

int plait_category_get_info(int cat_index, char *name, int *name_len, char *desc, int *desc_len,
                            int *num_cvars, int *num_pvars, int *num_categories)
{
    if (!is_index(cat_index))
        return PLAIT_T_ERR_INVALID_INDEX;
    char own[NAME_SIZE], description[2 * NAME_SIZE] = "All of Plait MPI.";
    name_category(cat_index, own);
    if (cat_index != ROOT)
        snprintf(description, sizeof description, "The parameters of %s.", own);
    plait_tool_put_string(own, name, name_len);
    plait_tool_put_string(description, desc, desc_len);
    int first;
    PLAIT_TOOL_PUT(num_cvars, find_members(cat_index, PLAIT_MEMBER_CVAR, &first));
    PLAIT_TOOL_PUT(num_pvars, find_members(cat_index, PLAIT_MEMBER_PVAR, &first));
    PLAIT_TOOL_PUT(num_categories, find_members(cat_index, PLAIT_MEMBER_CATEGORY, &first));
    return PLAIT_OK;
}

int plait_category_get_num_events(int cat_index, int *num_events)
{
    if (!is_index(cat_index))
        return PLAIT_T_ERR_INVALID_INDEX;
    int first;
    *num_events = find_members(cat_index, PLAIT_MEMBER_EVENT, &first);
    return PLAIT_OK;
}

int plait_category_get_members(int cat_index, int len, int *indices, enum plait_member kind)
{
    if (!is_index(cat_index))
        return PLAIT_T_ERR_INVALID_INDEX;
    if (len < 0 || (len > 0 && !indices))
        return PLAIT_T_ERR_INVALID;
    int first, count = find_members(cat_index, kind, &first);
    for (int i = 0; i < count && i < len; i++)
        indices[i] = first + i;
    return PLAIT_OK;
}
