/* A callback may call MPI and change the very list that it was called for, so no position in a
 * list is kept across one. */
#include "comm/attribute.h"

#include <limits.h>

#include "comm/argument.h"
#include "comm/error_code.h"
#include "layout/construct.h"

struct keyval {
    struct plait_object object;
    enum plait_kind owner_kind;
    struct plait_keyval_callbacks callbacks;
};

struct value {
    intptr_t wide;
    int narrow; /* what C is pointed at, if the form is PLAIT_ATTRIBUTE_INTEGER */
    enum plait_attribute_form form;
};

/* Lists have the newest first. */
struct plait_attribute {
    struct plait_attribute *next;
    struct keyval *key;
    struct value value;
    bool is_leaving; /* its delete callback is running */
};

enum { FIRST_PREDEFINED = PLAIT_TAG_UB, LAST_PREDEFINED = PLAIT_UNIVERSE_SIZE };

static struct value predefined[LAST_PREDEFINED - FIRST_PREDEFINED + 1];

static struct value make_value(intptr_t number, enum plait_attribute_form form)
{
    int narrow = (int)number;
    return (struct value){form == PLAIT_ATTRIBUTE_INTEGER ? narrow : number, narrow, form};
}

static intptr_t read_value(const struct value *value, enum plait_attribute_form form)
{
    if (form == PLAIT_ATTRIBUTE_INTEGER)
        return value->narrow;
    if (form == PLAIT_ATTRIBUTE_ADDRESS || value->form == PLAIT_ATTRIBUTE_POINTER)
        return value->wide;
    return value->form == PLAIT_ATTRIBUTE_ADDRESS ? (intptr_t)&value->wide
                                                  : (intptr_t)&value->narrow;
}

static bool is_predefined(int keyval)
{
    return keyval >= FIRST_PREDEFINED && keyval <= LAST_PREDEFINED;
}

void plait_attribute_predefine(int keyval, int value)
{
    predefined[keyval - FIRST_PREDEFINED] = make_value(value, PLAIT_ATTRIBUTE_INTEGER);
}

int plait_keyval_dup_fn(void *state, int handle, int keyval, intptr_t in, intptr_t *out, int *flag)
{
    (void)state, (void)handle, (void)keyval;
    *out = in;
    *flag = 1;
    return PLAIT_OK;
}

static void destroy_key(struct plait_object *object)
{
    struct keyval *key = plait_container_of(object, struct keyval, object);
    if (key->callbacks.destroy)
        key->callbacks.destroy(key->callbacks.state);
    free(key);
}

static int create_key(enum plait_kind owner_kind, const struct plait_keyval_callbacks *callbacks,
                      int *keyval)
{
    struct keyval *key = plait_allocate(1, sizeof *key, "an attribute key");
    if (!key)
        return PLAIT_ERR_NO_MEM;
    *key = (struct keyval){.owner_kind = owner_kind, .callbacks = *callbacks};
    int error = plait_object_register(&key->object, PLAIT_KIND_KEYVAL, destroy_key);
    if (error) {
        free(key);
        return error;
    }
    plait_object_give(&key->object);
    *keyval = key->object.index;
    return PLAIT_OK;
}

/* The predefined keys of windows. They are in no table, so a program can only read them. */
static struct keyval window_keys[PLAIT_WIN_MODEL - PLAIT_WIN_BASE + 1];

static struct keyval *window_key(int keyval)
{
    if (keyval < PLAIT_WIN_BASE || keyval > PLAIT_WIN_MODEL)
        return NULL;
    return &window_keys[keyval - PLAIT_WIN_BASE];
}

__attribute__((constructor)) static void predefine_window_keys(void)
{
    for (int keyval = PLAIT_WIN_BASE; keyval <= PLAIT_WIN_MODEL; keyval++)
        window_key(keyval)->object = (struct plait_object){.index = keyval, .references = 1};
}

static const struct {
    const char *plural, *argument;
} owners[] = {
    [PLAIT_KIND_COMM] = {"communicators", "comm_keyval"},
    [PLAIT_KIND_DATATYPE] = {"datatypes", "type_keyval"},
    [PLAIT_KIND_WIN] = {"windows", "win_keyval"},
};

/* NULL, with MPI_ERR_KEYVAL described, if `keyval` is no key of the program's for this kind. */
static struct keyval *find_key(enum plait_kind owner_kind, int keyval)
{
    const char *argument = owners[owner_kind].argument;
    struct keyval *key = plait_object_find(keyval, PLAIT_KIND_KEYVAL);
    if (key && key->owner_kind == owner_kind)
        return key;
    if (key)
        plait_error_describe(PLAIT_ERR_KEYVAL, "%s is %d, a key for %s; it must be one for %s",
                             argument, keyval, owners[key->owner_kind].plural,
                             owners[owner_kind].plural);
    else if (is_predefined(keyval) || window_key(keyval))
        plait_error_describe(PLAIT_ERR_KEYVAL,
                             "%s is %d, a predefined key; it can only be read, from a %s", argument,
                             keyval, window_key(keyval) ? "window" : "communicator");
    else
        plait_object_refuse(keyval, PLAIT_KIND_KEYVAL, argument);
    return NULL;
}

/* Libraries free a key in its own delete callback, once for each object that had the attribute.
 * That is harmless while attributes keep the key alive, so only the first time counts. */
static int free_key(enum plait_kind owner_kind, int *keyval)
{
    struct keyval *key = find_key(owner_kind, *keyval);
    if (!key)
        return PLAIT_ERR_KEYVAL;
    *keyval = PLAIT_KEYVAL_INVALID;
    return key->object.handles ? plait_object_free_handle(&key->object, "keyval") : PLAIT_OK;
}

/* The link that points to the key's attribute, or the NULL one at the end. */
static struct plait_attribute **find_link(struct plait_attribute **list, const struct keyval *key)
{
    while (*list && (*list)->key != key)
        list = &(*list)->next;
    return list;
}

static int push(struct plait_attribute **list, struct keyval *key, struct value value)
{
    struct plait_attribute *attribute = plait_allocate(1, sizeof *attribute, "an attribute");
    if (!attribute)
        return PLAIT_ERR_NO_MEM;
    *attribute = (struct plait_attribute){.next = *list, .key = key, .value = value};
    plait_object_retain(&key->object);
    *list = attribute;
    return PLAIT_OK;
}

static void drop(struct plait_attribute **list, struct plait_attribute *attribute)
{
    *find_link(list, attribute->key) = attribute->next;
    plait_object_release(&attribute->key->object);
    free(attribute);
}

static int callback_failed(int code, const char *callback, const struct keyval *key)
{
    return plait_fail(code, "the %s callback of attribute key %d returned %d", callback,
                      key->object.index, code);
}

/* The attribute stays readable meanwhile. */
static int run_delete_callback(const struct plait_object *owner, struct plait_attribute *attribute)
{
    const struct keyval *key = attribute->key;
    if (!key->callbacks.delete)
        return PLAIT_OK;
    attribute->is_leaving = true;
    int code = key->callbacks.delete(key->callbacks.state, owner->index, key->object.index,
                                     read_value(&attribute->value, key->callbacks.form));
    attribute->is_leaving = false;
    return code ? callback_failed(code, "delete", key) : PLAIT_OK;
}

static int refuse_leaving(const struct plait_attribute *attribute)
{
    return plait_fail(PLAIT_ERR_OTHER,
                      "the delete callback of attribute key %d is running on this object; it may "
                      "not set that attribute or free the object",
                      attribute->key->object.index);
}

static int delete_one(const struct plait_object *owner, struct plait_attribute **list,
                      struct plait_attribute *attribute)
{
    int error =
        attribute->is_leaving ? refuse_leaving(attribute) : run_delete_callback(owner, attribute);
    if (!error)
        drop(list, attribute);
    return error;
}

int plait_attribute_delete_all(const struct plait_object *owner, struct plait_attribute **list)
{
    int error = PLAIT_OK;
    while (*list && !error)
        error = delete_one(owner, list, *list);
    return error;
}

static int set(const struct plait_object *owner, struct plait_attribute **list, int keyval,
               struct value value)
{
    struct keyval *key = find_key(owner->kind, keyval);
    if (!key)
        return PLAIT_ERR_KEYVAL;
    struct plait_attribute *old = *find_link(list, key);
    plait_object_retain(&key->object);
    int error = old ? delete_one(owner, list, old) : PLAIT_OK;
    if (!error)
        error = push(list, key, value);
    plait_object_release(&key->object);
    return error;
}

static int get(const struct plait_object *owner, struct plait_attribute **list, int keyval,
               intptr_t *attribute_val, int *flag, enum plait_attribute_form form)
{
    const struct keyval *key = owner->kind == PLAIT_KIND_WIN ? window_key(keyval) : NULL;
    if (!key)
        key = find_key(owner->kind, keyval);
    if (!key)
        return PLAIT_ERR_KEYVAL;
    const struct plait_attribute *attribute = *find_link(list, key);
    *flag = attribute != NULL;
    if (attribute)
        *attribute_val = read_value(&attribute->value, form);
    return PLAIT_OK;
}

static int unset(const struct plait_object *owner, struct plait_attribute **list, int keyval)
{
    const struct keyval *key = find_key(owner->kind, keyval);
    if (!key)
        return PLAIT_ERR_KEYVAL;
    struct plait_attribute *attribute = *find_link(list, key);
    return attribute && !attribute->is_leaving ? delete_one(owner, list, attribute) : PLAIT_OK;
}

static int copy_one(const struct plait_object *owner, const struct plait_attribute *attribute,
                    struct plait_attribute **to)
{
    struct keyval *key = attribute->key;
    const struct plait_keyval_callbacks *callbacks = &key->callbacks;
    if (!callbacks->copy)
        return PLAIT_OK;
    if (callbacks->copy == plait_keyval_dup_fn) /* keeps the form that the value was set in */
        return push(to, key, attribute->value);
    intptr_t copy = 0;
    int flag = 0;
    int code = callbacks->copy(callbacks->state, owner->index, key->object.index,
                               read_value(&attribute->value, callbacks->form), &copy, &flag);
    if (code)
        return callback_failed(code, "copy", key);
    return flag ? push(to, key, make_value(copy, callbacks->form)) : PLAIT_OK;
}

/* Undoes a failed copy. The first fault is the one to report. */
static void abandon(const struct plait_object *heir, struct plait_attribute **list, int error)
{
    char text[PLAIT_MAX_ERROR_STRING];
    plait_argument_copy_string(text, sizeof text, plait_error_text());
    while (plait_attribute_delete_all(heir, list))
        drop(list, *list);
    plait_error_describe(error, "%s", text);
}

int plait_attribute_copy_all(const struct plait_object *owner, struct plait_attribute **from,
                             const struct plait_object *heir, struct plait_attribute **to)
{
    struct plait_attribute *due = NULL; /* the keys to copy, oldest first */
    int error = PLAIT_OK;
    for (const struct plait_attribute *each = *from; each && !error; each = each->next)
        error = push(&due, each->key, each->value);
    for (; due; drop(&due, due)) {
        const struct plait_attribute *attribute = *find_link(from, due->key);
        if (attribute && !error)
            error = copy_one(owner, attribute, to);
    }
    if (error)
        abandon(heir, to, error);
    return error;
}

int plait_comm_create_keyval(const struct plait_keyval_callbacks *callbacks, int *comm_keyval)
{
    return create_key(PLAIT_KIND_COMM, callbacks, comm_keyval);
}

int plait_comm_free_keyval(int *comm_keyval)
{
    return free_key(PLAIT_KIND_COMM, comm_keyval);
}

int plait_comm_set_attr(struct plait_comm *comm, int comm_keyval, intptr_t attribute_val,
                        enum plait_attribute_form form)
{
    return set(&comm->object, &comm->attributes, comm_keyval, make_value(attribute_val, form));
}

int plait_comm_get_attr(struct plait_comm *comm, int comm_keyval, intptr_t *attribute_val,
                        int *flag, enum plait_attribute_form form)
{
    if (!is_predefined(comm_keyval))
        return get(&comm->object, &comm->attributes, comm_keyval, attribute_val, flag, form);
    if (comm_keyval == PLAIT_LASTUSEDCODE)
        plait_attribute_predefine(comm_keyval, plait_error_largest_class());
    *attribute_val = read_value(&predefined[comm_keyval - FIRST_PREDEFINED], form);
    *flag = 1;
    return PLAIT_OK;
}

int plait_comm_delete_attr(struct plait_comm *comm, int comm_keyval)
{
    return unset(&comm->object, &comm->attributes, comm_keyval);
}

int plait_datatype_create_keyval(const struct plait_keyval_callbacks *callbacks, int *type_keyval)
{
    return create_key(PLAIT_KIND_DATATYPE, callbacks, type_keyval);
}

int plait_datatype_free_keyval(int *type_keyval)
{
    return free_key(PLAIT_KIND_DATATYPE, type_keyval);
}

int plait_datatype_set_attr(struct plait_datatype *datatype, int type_keyval,
                            intptr_t attribute_val, enum plait_attribute_form form)
{
    return set(&datatype->object, &datatype->attributes, type_keyval,
               make_value(attribute_val, form));
}

int plait_datatype_get_attr(struct plait_datatype *datatype, int type_keyval,
                            intptr_t *attribute_val, int *flag, enum plait_attribute_form form)
{
    return get(&datatype->object, &datatype->attributes, type_keyval, attribute_val, flag, form);
}

int plait_datatype_delete_attr(struct plait_datatype *datatype, int type_keyval)
{
    return unset(&datatype->object, &datatype->attributes, type_keyval);
}

int plait_win_create_keyval(const struct plait_keyval_callbacks *callbacks, int *win_keyval)
{
    return create_key(PLAIT_KIND_WIN, callbacks, win_keyval);
}

int plait_win_free_keyval(int *win_keyval)
{
    return free_key(PLAIT_KIND_WIN, win_keyval);
}

static struct plait_attribute **list_of(struct plait_win *win)
{
    return &((struct plait_attribute_window *)win)->attributes;
}

int plait_win_set_attr(struct plait_win *win, int win_keyval, intptr_t attribute_val,
                       enum plait_attribute_form form)
{
    return set((struct plait_object *)win, list_of(win), win_keyval,
               make_value(attribute_val, form));
}

int plait_win_get_attr(struct plait_win *win, int win_keyval, intptr_t *attribute_val, int *flag,
                       enum plait_attribute_form form)
{
    return get((struct plait_object *)win, list_of(win), win_keyval, attribute_val, flag, form);
}

int plait_win_delete_attr(struct plait_win *win, int win_keyval)
{
    return unset((struct plait_object *)win, list_of(win), win_keyval);
}

int plait_win_predefine_attributes(struct plait_win *win, void *base, int64_t size,
                                   int64_t disp_unit, int flavor, int model)
{
    const struct {
        int keyval;
        struct value value;
    } attributes[] = {
        {PLAIT_WIN_BASE, make_value((intptr_t)base, PLAIT_ATTRIBUTE_POINTER)},
        {PLAIT_WIN_SIZE, make_value(size, PLAIT_ATTRIBUTE_ADDRESS)},
        {PLAIT_WIN_DISP_UNIT,
         {disp_unit, disp_unit <= INT_MAX ? (int)disp_unit : PLAIT_UNDEFINED,
          PLAIT_ATTRIBUTE_INTEGER}},
        {PLAIT_WIN_CREATE_FLAVOR, make_value(flavor, PLAIT_ATTRIBUTE_INTEGER)},
        {PLAIT_WIN_MODEL, make_value(model, PLAIT_ATTRIBUTE_INTEGER)},
    };
    int error = PLAIT_OK;
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes && !error; i++)
        error = push(list_of(win), window_key(attributes[i].keyval), attributes[i].value);
    return error;
}

int plait_datatype_dup_with_attributes(struct plait_datatype *oldtype,
                                       struct plait_datatype **newtype)
{
    struct plait_datatype *copy;
    int error = plait_datatype_dup(oldtype, &copy);
    if (error)
        return error;
    error = plait_attribute_copy_all(&oldtype->object, &oldtype->attributes, &copy->object,
                                     &copy->attributes);
    if (error)
        plait_object_release(&copy->object);
    else
        *newtype = copy;
    return error;
}

int plait_datatype_free_with_attributes(struct plait_datatype **datatype)
{
    struct plait_datatype *type = *datatype;
    int error = plait_datatype_check_freeable(type);
    /* MPI_Type_get_contents gives further handles to the same object. */
    if (!error && type->object.handles == 1)
        error = plait_attribute_delete_all(&type->object, &type->attributes);
    return error ? error : plait_datatype_free(datatype);
}

int plait_attribute_clear_predefined_datatypes(void)
{
    int error = PLAIT_OK;
    for (int handle = PLAIT_DATATYPE_NULL; handle < PLAIT_FIRST_DYNAMIC_INDEX && !error; handle++) {
        struct plait_datatype *type = plait_datatype_find(handle);
        if (type)
            error = plait_attribute_delete_all(&type->object, &type->attributes);
    }
    return error;
}
