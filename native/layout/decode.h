/* Tells a program how a datatype was built. */
#ifndef PLAIT_LAYOUT_DECODE_H
#define PLAIT_LAYOUT_DECODE_H

#include "base/ints.h"
#include "layout/datatype.h"

/* The `int` forms refuse a datatype from a `_c` constructor. */
int plait_datatype_get_envelope(struct plait_datatype *datatype, int64_t *num_integers,
                                int64_t *num_addresses, int64_t *num_datatypes, int *combiner);
int plait_datatype_get_envelope_c(struct plait_datatype *datatype, int64_t *num_integers,
                                  int64_t *num_addresses, int64_t *num_large_counts,
                                  int64_t *num_datatypes, int *combiner);

/* Each derived datatype in `datatypes` is a new handle, which the program frees. */
int plait_datatype_get_contents(struct plait_datatype *datatype, int64_t max_integers,
                                int64_t max_addresses, int64_t max_datatypes, int *integers,
                                struct plait_ints addresses, struct plait_ints datatypes);
int plait_datatype_get_contents_c(struct plait_datatype *datatype, int64_t max_integers,
                                  int64_t max_addresses, int64_t max_large_counts,
                                  int64_t max_datatypes, int *integers, struct plait_ints addresses,
                                  struct plait_ints large_counts, struct plait_ints datatypes);

#endif
