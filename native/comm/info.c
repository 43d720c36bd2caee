#include "comm/info.h"

#include "comm/argument.h"

/* A key comes back into a buffer of MPI_MAX_INFO_KEY bytes; a value's reader gives its own size. */
enum { LONGEST_KEY = PLAIT_MAX_INFO_KEY - 1, LONGEST_VALUE = PLAIT_MAX_INFO_VAL };

struct plait_info_entry {
    char *key; /* the start of one block that holds the value too */
    const char *value;
};

static struct plait_info environment;

__attribute__((constructor)) static void predefine_environment(void)
{
    plait_object_predefine(&environment.object, PLAIT_KIND_INFO, PLAIT_INFO_ENV);
}

void plait_info_clear(struct plait_info *info)
{
    for (int i = 0; i < info->count; i++)
        free(info->entries[i].key);
    free(info->entries);
    info->entries = NULL;
    info->count = info->capacity = 0;
}

static void destroy_info(struct plait_object *object)
{
    struct plait_info *info = plait_container_of(object, struct plait_info, object);
    plait_info_clear(info);
    free(info);
}

int plait_info_create(struct plait_info **info)
{
    struct plait_info *made = plait_allocate(1, sizeof *made, "an info object");
    if (!made)
        return PLAIT_ERR_NO_MEM;
    int error = plait_object_register(&made->object, PLAIT_KIND_INFO, destroy_info);
    if (error) {
        free(made);
        return error;
    }
    plait_object_give(&made->object);
    *info = made;
    return PLAIT_OK;
}

static int check_not_null(const struct plait_info *info)
{
    return info ? PLAIT_OK
                : plait_fail(PLAIT_ERR_INFO, "info is MPI_INFO_NULL; it must be an info object");
}

int plait_info_free(struct plait_info **info)
{
    int error = check_not_null(*info);
    if (!error)
        error = plait_object_free_handle(&(*info)->object, "info");
    if (!error)
        *info = NULL;
    return error;
}

static int check_key(const struct plait_info *info, const char *key)
{
    if (!key || !key[0])
        return plait_fail(PLAIT_ERR_INFO_KEY, "key is %s; it must have 1 to %d characters",
                          key ? "empty" : "NULL", LONGEST_KEY);
    if (strlen(key) > LONGEST_KEY)
        return plait_fail(PLAIT_ERR_INFO_KEY,
                          "key \"%.40s...\" has %zu characters; it must have 1 to %d", key,
                          strlen(key), LONGEST_KEY);
    return check_not_null(info);
}

static struct plait_info_entry *find_entry(struct plait_info *info, const char *key)
{
    for (int i = 0; info && i < info->count; i++)
        if (strcmp(info->entries[i].key, key) == 0)
            return &info->entries[i];
    return NULL;
}

const char *plait_info_lookup(struct plait_info *info, const char *key)
{
    const struct plait_info_entry *entry = find_entry(info, key);
    return entry ? entry->value : NULL;
}

static int make_room(struct plait_info *info)
{
    if (info->count < info->capacity)
        return PLAIT_OK;
    int capacity = 2 * info->capacity + 8;
    struct plait_info_entry *entries = realloc(info->entries, (size_t)capacity * sizeof *entries);
    if (!entries)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for %d info keys", capacity);
    info->entries = entries;
    info->capacity = capacity;
    return PLAIT_OK;
}

/* Replaces `entry`, or appends if it is NULL. */
static int store(struct plait_info *info, struct plait_info_entry *entry, const char *key,
                 const char *value)
{
    int error = entry ? PLAIT_OK : make_room(info);
    if (error)
        return error;
    size_t key_size = strlen(key) + 1, value_size = strlen(value) + 1;
    char *block = plait_allocate(1, key_size + value_size, "an info key");
    if (!block)
        return PLAIT_ERR_NO_MEM;
    memcpy(block, key, key_size);
    memcpy(block + key_size, value, value_size);
    if (entry)
        free(entry->key);
    else
        entry = &info->entries[info->count++];
    *entry = (struct plait_info_entry){block, block + key_size};
    return PLAIT_OK;
}

int plait_info_set(struct plait_info *info, const char *key, const char *value)
{
    int error = check_key(info, key);
    if (error)
        return error;
    if (!value)
        return plait_fail(PLAIT_ERR_INFO_VALUE, "value is NULL; it must be a string");
    if (strlen(value) > LONGEST_VALUE)
        return plait_fail(PLAIT_ERR_INFO_VALUE,
                          "value has %zu characters; it may have at most %d (MPI_MAX_INFO_VAL)",
                          strlen(value), LONGEST_VALUE);
    return store(info, find_entry(info, key), key, value);
}

/* Hands over an object that was being filled, or frees it if that failed. */
static int deliver(int error, struct plait_info *made, struct plait_info **out)
{
    if (!error)
        *out = made;
    else if (made)
        plait_object_release(&made->object);
    return error;
}

int plait_info_from_pairs(const char *pairs[][2], int count, struct plait_info **info)
{
    struct plait_info *made = NULL;
    int error = plait_info_create(&made);
    for (int i = 0; i < count && !error; i++)
        error = store(made, NULL, pairs[i][0], pairs[i][1]);
    return deliver(error, made, info);
}

int plait_info_dup(struct plait_info *info, struct plait_info **newinfo)
{
    struct plait_info *made = NULL;
    int error = check_not_null(info);
    if (!error)
        error = plait_info_create(&made);
    for (int i = 0; !error && i < info->count; i++)
        error = store(made, NULL, info->entries[i].key, info->entries[i].value);
    return deliver(error, made, newinfo);
}

int plait_info_create_env(int argc, char **argv, struct plait_info **info)
{
    struct plait_info *made = NULL;
    int error = plait_argument_check_count(argc, "argc");
    if (!error)
        error = plait_info_create(&made);
    if (!error)
        error = plait_info_describe_process(made, argc, argv);
    return deliver(error, made, info);
}

int plait_info_delete(struct plait_info *info, const char *key)
{
    int error = check_key(info, key);
    if (error)
        return error;
    struct plait_info_entry *entry = find_entry(info, key);
    if (!entry)
        return plait_fail(PLAIT_ERR_INFO_NOKEY, "key is \"%s\", which info does not hold", key);
    free(entry->key);
    info->count--;
    memmove(entry, entry + 1, (size_t)(info->entries + info->count - entry) * sizeof *entry);
    return PLAIT_OK;
}

int plait_info_get_valuelen(struct plait_info *info, const char *key, int *valuelen, int *flag)
{
    int error = check_key(info, key);
    if (error)
        return error;
    const char *value = plait_info_lookup(info, key);
    *flag = value != NULL;
    if (value)
        *valuelen = (int)strlen(value);
    return PLAIT_OK;
}

int plait_info_get(struct plait_info *info, const char *key, int valuelen, char *value, int *flag)
{
    int length, error = plait_argument_check_count(valuelen, "valuelen");
    if (!error)
        error = plait_argument_check_string(value, "value");
    if (!error)
        error = plait_info_get_valuelen(info, key, &length, flag);
    if (!error && *flag)
        plait_argument_copy_string(value, (size_t)valuelen + 1, plait_info_lookup(info, key));
    return error;
}

int plait_info_get_string(struct plait_info *info, const char *key, int *buflen, char *value,
                          int *flag)
{
    int length = 0, error = plait_argument_check_array(value, "value", *buflen, "buflen");
    if (!error)
        error = plait_info_get_valuelen(info, key, &length, flag);
    if (error || !*flag)
        return error;
    if (*buflen > 0)
        plait_argument_copy_string(value, (size_t)*buflen, plait_info_lookup(info, key));
    *buflen = length + 1;
    return PLAIT_OK;
}

int plait_info_get_nkeys(struct plait_info *info, int *nkeys)
{
    int error = check_not_null(info);
    if (!error)
        *nkeys = info->count;
    return error;
}

int plait_info_get_nthkey(struct plait_info *info, int n, char *key)
{
    int error = check_not_null(info);
    if (error)
        return error;
    if (n < 0 || n >= info->count)
        return plait_fail(PLAIT_ERR_ARG, "n is %d; info holds %d keys, numbered from 0", n,
                          info->count);
    plait_argument_copy_string(key, LONGEST_KEY + 1, info->entries[n].key);
    return PLAIT_OK;
}

int plait_info_read_alignment(struct plait_info *info, size_t *alignment)
{
    const char *text = plait_info_lookup(info, "mpi_minimum_memory_alignment");
    *alignment = PLAIT_CACHE_LINE;
    if (!text)
        return PLAIT_OK;
    char *end;
    long long asked = strtoll(text, &end, 10);
    if (*end || asked <= 0 || (asked & (asked - 1)))
        return plait_fail(PLAIT_ERR_INFO_VALUE,
                          "mpi_minimum_memory_alignment is \"%s\"; it must be a power of two",
                          text);
    if (asked > PLAIT_CACHE_LINE)
        *alignment = (size_t)asked;
    return PLAIT_OK;
}
