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

int plait_fortran_refuse_scratch(const char *procedure, enum plait_kind kind, int handle)
{
    int error = plait_fail(PLAIT_ERR_NO_MEM, "no memory to convert the Fortran arguments");
    return plait_face_raise(false, error, procedure, kind, handle);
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

/* `count` strings that lie `stride` bytes apart, and a NULL. */
static char **trim_each(struct plait_fortran_scratch *scratch, const char *strings, size_t length,
                        size_t stride, size_t count)
{
    char **list = plait_fortran_borrow(scratch, (count + 1) * sizeof *list);
    if (!list)
        return NULL;
    for (size_t i = 0; i < count; i++)
        list[i] = plait_fortran_trim(scratch, strings + i * stride, length, true);
    list[count] = NULL;
    return list;
}

static bool is_blank(const char *string, size_t length)
{
    while (length > 0 && string[length - 1] == ' ')
        length--;
    return length == 0;
}

static char **trim_until_blank(struct plait_fortran_scratch *scratch, const char *words,
                               size_t length, size_t stride)
{
    size_t count = 0;
    while (!is_blank(words + count * stride, length))
        count++;
    return trim_each(scratch, words, length, stride, count);
}

char **plait_fortran_words(struct plait_fortran_scratch *scratch, const char *words, size_t length)
{
    if (words == &plait_fortran_argv_null_)
        return MPI_ARGV_NULL;
    return trim_until_blank(scratch, words, length, length);
}

char **plait_fortran_commands(struct plait_fortran_scratch *scratch, const char *commands,
                              size_t length, int count)
{
    return count > 0 ? trim_each(scratch, commands, length, length, (size_t)count) : NULL;
}

char ***plait_fortran_word_lists(struct plait_fortran_scratch *scratch, const char *words,
                                 size_t length, int count)
{
    if (words == &plait_fortran_argvs_null_ || count <= 0)
        return MPI_ARGVS_NULL;
    char ***lists = plait_fortran_borrow(scratch, (size_t)count * sizeof *lists);
    /* A command's arguments are a row of the array. */
    for (size_t i = 0; lists && i < (size_t)count; i++)
        lists[i] = trim_until_blank(scratch, words + i * length, length, (size_t)count * length);
    return lists;
}

bool plait_fortran_is_root(int comm, int root)
{
    bool locked = plait_enter();
    const struct plait_comm *object = plait_comm_find(comm);
    bool is_root = object && object->rank == root;
    plait_leave(locked);
    return is_root;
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
