#include "fortran/arguments.h"

#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(MPI_Aint) == sizeof(MPI_Count) && sizeof(MPI_Comm) == sizeof(MPI_Aint),
               "the Fortran interfaces need 64-bit addresses; configure with --disable-fortran");

struct plait_fortran_overflow {
    struct plait_fortran_overflow *next;
    max_align_t data[];
};

void *plait_fortran_borrow(struct plait_fortran_scratch *scratch, size_t size)
{
    if (size <= sizeof scratch->stack - scratch->used) {
        void *memory = scratch->stack + scratch->used;
        scratch->used += (size + _Alignof(max_align_t) - 1) & ~(_Alignof(max_align_t) - 1);
        return memory;
    }
    struct plait_fortran_overflow *overflow = malloc(sizeof *overflow + size);
    if (!overflow) {
        scratch->failed = true;
        return NULL;
    }
    overflow->next = scratch->overflow;
    scratch->overflow = overflow;
    return overflow->data;
}

void plait_fortran_scratch_close(struct plait_fortran_scratch *scratch)
{
    while (scratch->overflow) {
        struct plait_fortran_overflow *overflow = scratch->overflow;
        scratch->overflow = overflow->next;
        free(overflow);
    }
}

int plait_fortran_refuse_scratch(const char *procedure, MPI_Comm comm)
{
    int error = plait_fail(PLAIT_ERR_NO_MEM, "no memory to convert the Fortran arguments");
    return plait_face_raise(false, error, procedure, comm);
}

char *plait_fortran_trim(struct plait_fortran_scratch *scratch, const char *string, size_t length,
                         bool also_leading)
{
    while (length > 0 && string[length - 1] == ' ')
        length--;
    for (; also_leading && length > 0 && *string == ' '; length--)
        string++;
    char *text = plait_fortran_borrow(scratch, length + 1);
    if (text) {
        memcpy(text, string, length);
        text[length] = '\0';
    }
    return text;
}

void plait_fortran_pad(char *string, size_t length, const char *text)
{
    size_t used = strnlen(text, length);
    memcpy(string, text, used);
    memset(string + used, ' ', length - used);
}

void *plait_fortran_widen(struct plait_fortran_scratch *scratch, const int *values, int64_t count)
{
    /* The size of a larger array would overflow; asking for this much fails properly. */
    const int64_t most = PTRDIFF_MAX / sizeof(intptr_t);
    count = count < 0 ? 0 : count < most ? count : most;
    intptr_t *wide = plait_fortran_borrow(scratch, (size_t)count * sizeof *wide);
    for (int64_t i = 0; wide && i < count; i++)
        wide[i] = values[i];
    return wide;
}

void plait_fortran_narrow(int *values, const void *wide, int64_t count)
{
    struct plait_ints handles = {(void *)wide, sizeof(intptr_t)};
    for (int64_t i = 0; wide && i < count; i++)
        values[i] = (int)plait_ints_at(handles, i);
}

void plait_fortran_count_from_one(int *indices, int count)
{
    for (int i = 0; i < count; i++)
        indices[i]++;
}

int plait_fortran_count_peers(int comm)
{
    bool locked = plait_enter();
    const struct plait_comm *object = plait_comm_find(comm);
    int count = object ? object->peer_count : 0;
    plait_leave(locked);
    return count;
}

static struct plait_neighbors neighbors_of(int comm)
{
    struct plait_neighbors neighbors = {0};
    bool locked = plait_enter();
    const struct plait_comm *object = plait_comm_find(comm);
    if (object && object->topology)
        plait_topology_neighbors(object, &neighbors);
    plait_leave(locked);
    return neighbors;
}

int plait_fortran_count_sources(int comm)
{
    return neighbors_of(comm).indegree;
}

int plait_fortran_count_destinations(int comm)
{
    return neighbors_of(comm).outdegree;
}
