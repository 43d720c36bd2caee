#include "comm/error_code.h"

#include <stdbool.h>
#include <stdio.h>

#include "comm/argument.h"

enum { FIRST_ADDED = PLAIT_ERR_LASTCODE + 1, MOST_ADDED = 1 << 24 };

static const struct standard_class {
    int code;
    const char *name, *meaning;
} standard_classes[] = {
#define PLAIT_CLASS(name, meaning) {PLAIT_##name, "MPI_" #name, meaning},
#include "comm/error_classes.def"
#undef PLAIT_CLASS
};

/* Entry i is the program's code FIRST_ADDED + i. A class is a code that is its own class. */
static struct added_code {
    int error_class; /* PLAIT_OK once removed */
    int code_count;  /* of a class */
    char *text;
} * added;
static int added_count, added_capacity;

static const struct standard_class *find_standard(int code)
{
    for (size_t i = 0; i < plait_countof(standard_classes); i++)
        if (standard_classes[i].code == code)
            return &standard_classes[i];
    return NULL;
}

static struct added_code *find_added(int code)
{
    if (code < FIRST_ADDED || code - FIRST_ADDED >= added_count)
        return NULL;
    return added[code - FIRST_ADDED].error_class ? &added[code - FIRST_ADDED] : NULL;
}

static struct added_code *find_added_class(int code)
{
    struct added_code *entry = find_added(code);
    return entry && entry->error_class == code ? entry : NULL;
}

const char *plait_error_name(int errorcode)
{
    const struct standard_class *standard = find_standard(errorcode);
    return standard ? standard->name : NULL;
}

const char *plait_error_meaning(int errorcode)
{
    const struct standard_class *standard = find_standard(errorcode);
    const struct added_code *entry = find_added(errorcode);
    if (standard)
        return standard->meaning;
    return entry && entry->text ? entry->text : "an error of the program's own";
}

int plait_error_largest_class(void)
{
    int code = PLAIT_ERR_LASTCODE + added_count;
    while (code > PLAIT_ERR_LASTCODE && !find_added_class(code))
        code--;
    return code;
}

static int refuse_unknown(int errorcode)
{
    return plait_fail(PLAIT_ERR_ARG,
                      "errorcode is %d; it must be a code that MPI returned or the program added",
                      errorcode);
}

int plait_error_class(int errorcode, int *errorclass)
{
    const struct added_code *entry = find_added(errorcode);
    if (!entry && !find_standard(errorcode))
        return refuse_unknown(errorcode);
    *errorclass = entry ? entry->error_class : errorcode;
    return PLAIT_OK;
}

int plait_error_string(int errorcode, char *string, int *resultlen)
{
    const struct standard_class *standard = find_standard(errorcode);
    const struct added_code *entry = find_added(errorcode);
    const size_t size = PLAIT_MAX_ERROR_STRING;
    if (entry)
        *resultlen = plait_argument_copy_string(string, size, entry->text ? entry->text : "");
    else if (errorcode != PLAIT_OK && errorcode == plait_error_last_class())
        *resultlen = plait_argument_copy_string(string, size, plait_error_text());
    else if (standard)
        *resultlen = snprintf(string, size, "%s: %s", standard->name, standard->meaning);
    else
        return refuse_unknown(errorcode);
    return PLAIT_OK;
}

static int add(int error_class, int *code)
{
    if (added_count == added_capacity) {
        int capacity = added_capacity ? 2 * added_capacity : 16;
        struct added_code *grown =
            capacity <= MOST_ADDED ? realloc(added, (size_t)capacity * sizeof *added) : NULL;
        if (!grown)
            return plait_fail(PLAIT_ERR_NO_MEM, "no room for more than %d error classes and codes",
                              added_count);
        added = grown;
        added_capacity = capacity;
    }
    *code = FIRST_ADDED + added_count;
    added[added_count++] = (struct added_code){.error_class = error_class};
    return PLAIT_OK;
}

int plait_error_add_class(int *errorclass)
{
    return add(FIRST_ADDED + added_count, errorclass);
}

int plait_error_add_code(int errorclass, int *errorcode)
{
    bool is_added = find_added_class(errorclass) != NULL;
    if (!is_added && (errorclass == PLAIT_OK || !find_standard(errorclass)))
        return plait_fail(PLAIT_ERR_ARG,
                          "errorclass is %d; it must be an MPI_ERR_ class or one from "
                          "MPI_Add_error_class",
                          errorclass);
    int error = add(errorclass, errorcode);
    if (!error && is_added)
        added[errorclass - FIRST_ADDED].code_count++;
    return error;
}

static int refuse_not_added(const char *argument, int value, const char *makers)
{
    return plait_fail(PLAIT_ERR_ARG, "%s is %d; it must come from %s and not have been removed",
                      argument, value, makers);
}

static int replace_text(int errorcode, const char *string)
{
    struct added_code *entry = find_added(errorcode);
    if (!entry)
        return refuse_not_added("errorcode", errorcode, "MPI_Add_error_class or _code");
    if (!string && !entry->text)
        return plait_fail(PLAIT_ERR_ARG, "errorcode is %d, which has no string", errorcode);
    char *text = string ? strdup(string) : NULL;
    if (string && !text)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for an error string");
    free(entry->text);
    entry->text = text;
    return PLAIT_OK;
}

int plait_error_add_string(int errorcode, const char *string)
{
    int error = plait_argument_check_string(string, "string");
    if (error)
        return error;
    if (strlen(string) >= PLAIT_MAX_ERROR_STRING)
        return plait_fail(PLAIT_ERR_ARG, "string has %zu characters; it may have at most %d",
                          strlen(string), PLAIT_MAX_ERROR_STRING - 1);
    return replace_text(errorcode, string);
}

int plait_error_remove_string(int errorcode)
{
    return replace_text(errorcode, NULL);
}

static int remove_entry(struct added_code *entry, const char *argument, int code)
{
    if (entry->text)
        return plait_fail(PLAIT_ERR_ARG,
                          "%s is %d, which has a string; call MPI_Remove_error_string first",
                          argument, code);
    struct added_code *parent = find_added_class(entry->error_class);
    if (parent && parent != entry)
        parent->code_count--;
    entry->error_class = PLAIT_OK;
    while (added_count > 0 && !added[added_count - 1].error_class)
        added_count--;
    return PLAIT_OK;
}

int plait_error_remove_class(int errorclass)
{
    struct added_code *entry = find_added_class(errorclass);
    if (!entry)
        return refuse_not_added("errorclass", errorclass, "MPI_Add_error_class");
    if (entry->code_count)
        return plait_fail(PLAIT_ERR_ARG,
                          "errorclass is %d, which has %d codes; call MPI_Remove_error_code first",
                          errorclass, entry->code_count);
    return remove_entry(entry, "errorclass", errorclass);
}

int plait_error_remove_code(int errorcode)
{
    struct added_code *entry = find_added(errorcode);
    if (!entry || entry->error_class == errorcode)
        return refuse_not_added("errorcode", errorcode, "MPI_Add_error_code");
    return remove_entry(entry, "errorcode", errorcode);
}
