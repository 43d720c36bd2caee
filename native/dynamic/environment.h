/* What a program can ask about the library and its host, at any time. */
#ifndef PLAIT_DYNAMIC_ENVIRONMENT_H
#define PLAIT_DYNAMIC_ENVIRONMENT_H

#include <stdint.h>

#include "comm/info.h"

/* These need no lock. */
double plait_environment_wtime(void);
double plait_environment_wtick(void);
int plait_environment_get_processor_name(char *name, int *resultlen);
int plait_environment_get_version(int *version, int *subversion);
int plait_environment_get_library_version(char *version, int *resultlen);
int plait_abi_get_version(int *abi_major, int *abi_minor);

int plait_abi_get_info(struct plait_info **info);
int plait_abi_get_fortran_info(struct plait_info **info);
int plait_abi_get_fortran_booleans(int logical_size, void *logical_true, void *logical_false,
                                   int *is_set);

/* Always refuses, as the standard asks of a library that knows its Fortran. */
int plait_abi_set_fortran(void);

/* `baseptr` is where the address is stored. */
int plait_environment_alloc_mem(int64_t size, struct plait_info *info, void *baseptr);
int plait_environment_free_mem(void *base);

#endif
