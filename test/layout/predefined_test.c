/* test: ranks=0
 * Predefined datatypes match the compiler's types, and Fortran's kinds. */
#include <complex.h>
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <wchar.h>

#include "check.h"

static void check_layout(MPI_Datatype type, const char *name, size_t size, size_t true_extent,
                         size_t extent, size_t alignment)
{
    char got_name[MPI_MAX_OBJECT_NAME];
    int got_size, length;
    MPI_Type_get_name(type, got_name, &length);
    CHECK_TEXT(got_name, name);
    MPI_Type_size(type, &got_size);
    CHECK_EQUAL(got_size, size);
    MPI_Aint lb, got;
    MPI_Type_get_true_extent(type, &lb, &got);
    CHECK(lb == 0 && got == (MPI_Aint)true_extent);
    MPI_Type_get_extent(type, &lb, &got);
    CHECK(lb == 0 && got == (MPI_Aint)extent);

    MPI_Datatype padded;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, got}, (MPI_Datatype[]){type, MPI_CHAR},
                           &padded);
    MPI_Type_get_extent(padded, &lb, &got);
    CHECK_EQUAL(got, extent + alignment);
    MPI_Type_free(&padded);
}

#define CHECK_BASIC(type, c_type)                                                                  \
    check_layout(type, #type, sizeof(c_type), sizeof(c_type), sizeof(c_type), _Alignof(c_type))
#define CHECK_PAIR(type, value_type, index_type)                                                   \
    do {                                                                                           \
        struct pair {                                                                              \
            value_type value;                                                                      \
            index_type index;                                                                      \
        };                                                                                         \
        check_layout(type, #type, sizeof(value_type) + sizeof(index_type),                         \
                     offsetof(struct pair, index) + sizeof(index_type), sizeof(struct pair),       \
                     _Alignof(struct pair));                                                       \
    } while (0)

static void check_named(void)
{
    CHECK_BASIC(MPI_CHAR, char);
    CHECK_BASIC(MPI_WCHAR, wchar_t);
    CHECK_BASIC(MPI_C_BOOL, bool);
    CHECK_BASIC(MPI_SHORT, short);
    CHECK_BASIC(MPI_UNSIGNED, unsigned);
    CHECK_BASIC(MPI_LONG, long);
    CHECK_BASIC(MPI_UNSIGNED_LONG_LONG, unsigned long long);
    CHECK_BASIC(MPI_AINT, MPI_Aint);
    CHECK_BASIC(MPI_COUNT, MPI_Count);
    CHECK_BASIC(MPI_OFFSET, MPI_Offset);
    CHECK_BASIC(MPI_LONG_DOUBLE, long double);
    CHECK_BASIC(MPI_LONG_LONG_INT, long long);
    CHECK_BASIC(MPI_C_COMPLEX, float complex);
    CHECK_BASIC(MPI_DOUBLE_COMPLEX, double complex);
    CHECK_BASIC(MPI_CXX_LONG_DOUBLE_COMPLEX, long double complex);
    CHECK_BASIC(MPI_LOGICAL, int);
    CHECK_BASIC(MPI_INTEGER16, __int128);
    CHECK_PAIR(MPI_FLOAT_INT, float, int);
    CHECK_PAIR(MPI_DOUBLE_INT, double, int);
    CHECK_PAIR(MPI_LONG_INT, long, int);
    CHECK_PAIR(MPI_2INT, int, int);
    CHECK_PAIR(MPI_SHORT_INT, short, int);
    CHECK_PAIR(MPI_LONG_DOUBLE_INT, long double, int);
    CHECK_PAIR(MPI_2REAL, float, float);
    CHECK_PAIR(MPI_2DOUBLE_PRECISION, double, double);
    CHECK_PAIR(MPI_2INTEGER, int, int);
}

static void check_kind(MPI_Datatype type, int size, int combiner, int first, int last)
{
    int got, integers, addresses, datatypes, contents[2];
    MPI_Type_size(type, &got);
    CHECK_EQUAL(got, size);
    MPI_Type_get_envelope(type, &integers, &addresses, &datatypes, &got);
    CHECK(got == combiner && integers == (combiner == MPI_COMBINER_F90_INTEGER ? 1 : 2));
    MPI_Type_get_contents(type, 2, 0, 0, contents, NULL, NULL);
    CHECK(contents[0] == first && contents[integers - 1] == last);
    CHECK_CLASS(MPI_Type_free(&type), MPI_ERR_TYPE);
}

static void check_kinds(void)
{
    static const int reals[][3] = {{6, 37, 4},   {7, MPI_UNDEFINED, 8}, {MPI_UNDEFINED, 38, 8},
                                   {15, 307, 8}, {16, 1, 16},           {33, 4931, 16}};
    static const int integers[][2] = {{2, 1}, {3, 2}, {5, 4}, {9, 4}, {10, 8}, {19, 16}, {38, 16}};
    MPI_Datatype type, again;
    for (size_t i = 0; i < sizeof reals / sizeof *reals; i++) {
        int p = reals[i][0], r = reals[i][1];
        MPI_Type_create_f90_real(p, r, &type);
        check_kind(type, reals[i][2], MPI_COMBINER_F90_REAL, p, r);
        MPI_Type_create_f90_real(p, r, &again);
        CHECK(type == again);
        MPI_Type_create_f90_complex(p, r, &type);
        check_kind(type, 2 * reals[i][2], MPI_COMBINER_F90_COMPLEX, p, r);
    }
    for (size_t i = 0; i < sizeof integers / sizeof *integers; i++) {
        MPI_Type_create_f90_integer(integers[i][0], &type);
        check_kind(type, integers[i][1], MPI_COMBINER_F90_INTEGER, integers[i][0], integers[i][0]);
    }
    long double term = 1.5L, sum = 2;
    MPI_Type_create_f90_real(18, MPI_UNDEFINED, &type);
    MPI_Reduce_local(&term, &sum, 1, type, MPI_SUM);
    CHECK(sum == 3.5L);
    CHECK_CLASS(MPI_Type_create_f90_real(34, 1, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_f90_complex(MPI_UNDEFINED, MPI_UNDEFINED, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_create_f90_integer(39, &type), MPI_ERR_ARG);
}

static void check_lookups(void)
{
    MPI_Datatype type;
    MPI_Type_match_size(MPI_TYPECLASS_INTEGER, 2, &type);
    CHECK(type == MPI_INTEGER2);
    MPI_Type_match_size(MPI_TYPECLASS_REAL, 16, &type);
    CHECK(type == MPI_REAL16);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &type);
    CHECK(type == MPI_COMPLEX16);
    CHECK_CLASS(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &type), MPI_ERR_ARG);
    CHECK_CLASS(MPI_Type_match_size(0, 4, &type), MPI_ERR_ARG);
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &type);
    CHECK(type == MPI_DOUBLE_INT);
    MPI_Type_get_value_index(MPI_INT, MPI_DOUBLE, &type);
    CHECK(type == MPI_DATATYPE_NULL);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    check_named();
    check_kinds();
    check_lookups();
    return MPI_Finalize();
}
