/* Memory of this rank's that its neighbours can read in place, so that a message from it is copied
 * once. It serves MPI_Alloc_mem and the scratch memory of collectives. Any thread may call these.
 */
#ifndef PLAIT_COMM_HEAP_H
#define PLAIT_COMM_HEAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Whether this rank has neighbours, and sharing is not turned off. */
bool plait_heap_is_shared(void);

/* Like aligned_alloc. The block is ordinary memory if it is small or cannot be shared. */
void *plait_heap_allocate(size_t alignment, size_t size);
void plait_heap_free(void *block);

/* Where these bytes lie in the job's shared file, or 0 if they are not all in one shared block. */
uint64_t plait_heap_place(const void *address, size_t size);

/* Releases the freed blocks that are kept for reuse. */
void plait_heap_trim(void);

#endif
