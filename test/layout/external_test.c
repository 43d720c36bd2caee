/* test: ranks=0
 * Packing to external32 gives the bytes that the standard fixes, and unpacking undoes it. */
#include <complex.h>
#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>
#include <wchar.h>

#include "check.h"

static void check_bytes(const void *data, int count, MPI_Datatype type, const char *want)
{
    unsigned char packed[64];
    MPI_Aint size, position = 1;
    MPI_Pack_external_size("external32", count, type, &size);
    CHECK_EQUAL(MPI_Pack_external("external32", data, count, type, packed, size + 1, &position),
                MPI_SUCCESS);
    CHECK_EQUAL(position, size + 1);
    char got[2 * sizeof packed + 1] = "";
    for (MPI_Aint i = 0; i < size; i++)
        snprintf(got + 2 * i, 3, "%02x", packed[i + 1]);
    CHECK_TEXT(got, want);

    /* Static data have zeroes in their padding, as this has. */
    unsigned char back[128] = {0};
    MPI_Aint lb, extent;
    MPI_Type_get_extent(type, &lb, &extent);
    position = 1;
    CHECK_EQUAL(MPI_Unpack_external("external32", packed, size + 1, &position, back, count, type),
                MPI_SUCCESS);
    CHECK_EQUAL(position, size + 1);
    CHECK(memcmp(back, data, (size_t)(count * extent)) == 0);
}

#define CHECK_VALUE(c_type, value, type, want)                                                     \
    do {                                                                                           \
        static const c_type data = value;                                                          \
        check_bytes(&data, 1, type, want);                                                         \
    } while (0)

static void check_values(void)
{
    CHECK_VALUE(char, 'A', MPI_CHAR, "41");
    CHECK_VALUE(bool, true, MPI_C_BOOL, "01");
    CHECK_VALUE(wchar_t, 0xfb01, MPI_WCHAR, "fb01");
    CHECK_VALUE(short, -2, MPI_SHORT, "fffe");
    CHECK_VALUE(int, 0x01020304, MPI_INT, "01020304");
    CHECK_VALUE(long, -2147483648L, MPI_LONG, "80000000");
    CHECK_VALUE(unsigned long, 0xfffffffeUL, MPI_UNSIGNED_LONG, "fffffffe");
    CHECK_VALUE(long long, 0x0102030405060708, MPI_LONG_LONG, "0102030405060708");
    CHECK_VALUE(MPI_Aint, -1, MPI_AINT, "ffffffffffffffff");
    CHECK_VALUE(float, 1.5F, MPI_FLOAT, "3fc00000");
    CHECK_VALUE(double, -2.5, MPI_DOUBLE, "c004000000000000");
    CHECK_VALUE(long double, -1 - 0x1p-63L, MPI_LONG_DOUBLE, "bfff0000000000000002000000000000");
    CHECK_VALUE(float complex, 1 + 2 * I, MPI_C_FLOAT_COMPLEX, "3f80000040000000");
    CHECK_VALUE(__int128, 258, MPI_INTEGER16, "00000000000000000000000000000102");
}

static void check_structs(void)
{
    static const struct {
        long value;
        int index;
    } pairs[] = {{-1, 2}, {3, 4}};
    check_bytes(pairs, 2, MPI_LONG_INT, "ffffffff000000020000000300000004");

    static const struct record {
        char tag;
        short pair[2];
        double weight;
    } records[] = {{'a', {1, 2}, 1}, {'b', {3, 4}, 2}};
    MPI_Datatype type;
    MPI_Aint places[] = {offsetof(struct record, weight), offsetof(struct record, pair), 0};
    MPI_Type_create_struct(3, (int[]){1, 2, 1}, places,
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_SHORT, MPI_CHAR}, &type);
    MPI_Type_commit(&type);
    check_bytes(records, 2, type, "3ff0000000000000000100026140000000000000000003000462");
    MPI_Type_free(&type);
}

static void check_many(void)
{
    enum { COUNT = 3000 };
    static long values[COUNT], back[COUNT];
    static unsigned char packed[COUNT][4];
    for (int i = 0; i < COUNT; i++)
        values[i] = -i;
    MPI_Aint position = 0;
    MPI_Pack_external("external32", values, COUNT, MPI_LONG, packed, sizeof packed, &position);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(packed[i][2] << 8 | packed[i][3], -i & 0xffff);
    position = 0;
    MPI_Unpack_external("external32", packed, sizeof packed, &position, back, COUNT, MPI_LONG);
    CHECK(memcmp(values, back, sizeof back) == 0);
}

static void check_refusals(void)
{
    char packed[8];
    long wide = 1L << 31;
    MPI_Aint position = 0;
    CHECK_CLASS(MPI_Pack_external("external32", &wide, 1, MPI_LONG, packed, 8, &position),
                MPI_ERR_CONVERSION);
    CHECK_CLASS(MPI_Pack_external("external32", &wide, 1, MPI_AINT, packed, 7, &position),
                MPI_ERR_TRUNCATE);
    CHECK_CLASS(MPI_Pack_external("native", &wide, 1, MPI_AINT, packed, 8, &position),
                MPI_ERR_UNSUPPORTED_DATAREP);
    CHECK_EQUAL(position, 0);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    check_values();
    check_structs();
    check_many();
    check_refusals();
    return MPI_Finalize();
}
