/* Info objects: keys and values, kept in the order first set. They work before MPI_Init too. */
#ifndef PLAIT_COMM_INFO_H
#define PLAIT_COMM_INFO_H

#include "base/object.h"

/* The value of the key mpi_memory_alloc_kinds. */
#define PLAIT_MEMORY_ALLOC_KINDS "mpi,system"

struct plait_info_entry;

struct plait_info {
    struct plait_object object;
    int count, capacity;
    struct plait_info_entry *entries;
};

int plait_info_create(struct plait_info **info);
int plait_info_create_env(int argc, char **argv, struct plait_info **info);
int plait_info_dup(struct plait_info *info, struct plait_info **newinfo);
int plait_info_free(struct plait_info **info);
int plait_info_set(struct plait_info *info, const char *key, const char *value);
int plait_info_delete(struct plait_info *info, const char *key);
int plait_info_get(struct plait_info *info, const char *key, int valuelen, char *value, int *flag);
int plait_info_get_string(struct plait_info *info, const char *key, int *buflen, char *value,
                          int *flag);
int plait_info_get_valuelen(struct plait_info *info, const char *key, int *valuelen, int *flag);
int plait_info_get_nkeys(struct plait_info *info, int *nkeys);
int plait_info_get_nthkey(struct plait_info *info, int n, char *key);

/* The key's value until it is next changed, or NULL. `info` may be NULL. */
const char *plait_info_lookup(struct plait_info *info, const char *key);

/* What mpi_minimum_memory_alignment asks for, and at least a cache line. `info` may be NULL. */
int plait_info_read_alignment(struct plait_info *info, size_t *alignment);

/* Adds what is known of how this process was started. Without `argv` it asks the system. */
int plait_info_describe_process(struct plait_info *info, int argc, char **argv);

void plait_info_clear(struct plait_info *info);

/* A new handle that holds `count` pairs of key and value. */
int plait_info_from_pairs(const char *pairs[][2], int count, struct plait_info **info);

#endif
