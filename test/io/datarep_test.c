/* external32 on mixed elements, and a program's own representation.
 * test: ranks=2 */
#include <stddef.h>

#include "files.h"

enum { DIGITS = 7, MANY = 100000, POISON = -1 };

struct record {
    char letter;
    long number;
    double real;
};

static void check_external_records(MPI_File fh)
{
    MPI_Datatype type, column;
    MPI_Aint extent, starts[] = {0, offsetof(struct record, number), offsetof(struct record, real)};
    MPI_Count wide;
    MPI_Status status;
    MPI_Type_create_struct(3, (int[]){1, 1, 1}, starts,
                           (MPI_Datatype[]){MPI_CHAR, MPI_LONG, MPI_DOUBLE}, &type);
    MPI_Type_commit(&type);
    OK(MPI_File_set_view(fh, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL));
    MPI_Type_vector(3, 1, 2, MPI_LONG, &column);
    OK(MPI_File_get_type_extent(fh, column, &extent));
    CHECK_EQUAL(extent, 5 * 4);
    OK(MPI_File_get_type_extent_c(fh, MPI_LONG_DOUBLE, &wide));
    CHECK_EQUAL(wide, 16);
    MPI_Type_free(&column);

    const struct record own = {(char)('a' + rank), -2, 1.0};
    OK(MPI_File_write_ordered(fh, &own, 1, type, &status));
    char stored[27];
    CHECK_EQUAL(peek("stored", 0, stored, sizeof stored), 26);
    CHECK(memcmp(stored + 13, "b\xff\xff\xff\xfe\x3f\xf0\0\0\0\0\0\0", 13) == 0);

    /* The file ends inside the second record's double. */
    OK(MPI_File_set_size(fh, 22));
    struct record back[3] = {{0}, {.real = 9}, {.letter = 'z'}};
    OK(MPI_File_read_at_all(fh, 0, back, 3, type, &status));
    CHECK_EQUAL(count_of(&status, type), 5);
    CHECK(back[0].letter == 'a' && back[0].real == 1.0 && back[1].number == -2);
    CHECK(back[1].real == 9 && back[2].letter == 'z');
    MPI_Type_free(&type);

    /* One rank's fault does not hold the other up. */
    long number = rank ? 5 : INT64_C(1) << 40;
    int code = MPI_File_write_at_all(fh, (MPI_Offset)4 * rank, &number, 1, MPI_LONG, &status);
    if (rank == 0)
        REFUSED(code, MPI_ERR_CONVERSION, "\"stored\"");
    else
        OK(code);
    CHECK_EQUAL(count_of(&status, MPI_LONG), rank);
}

/* The representation stores ints as decimal text. `state` is the ints' spacing in the buffer. */
static int write_text_c(void *userbuf, MPI_Datatype type, MPI_Count count, void *filebuf,
                        MPI_Offset position, void *state)
{
    (void)type;
    for (MPI_Count i = 0; i < count; i++) {
        int value = ((int *)userbuf)[(position + i) * *(int *)state];
        if (value == POISON)
            return MPI_ERR_OTHER;
        for (int digit = DIGITS - 1; digit >= 0; digit--, value /= 10)
            ((char *)filebuf)[i * DIGITS + digit] = (char)('0' + value % 10);
    }
    return MPI_SUCCESS;
}

static int read_text_c(void *userbuf, MPI_Datatype type, MPI_Count count, void *filebuf,
                       MPI_Offset position, void *state)
{
    (void)type;
    for (MPI_Count i = 0; i < count; i++) {
        int value = 0;
        for (int digit = 0; digit < DIGITS; digit++)
            value = 10 * value + ((char *)filebuf)[i * DIGITS + digit] - '0';
        ((int *)userbuf)[(position + i) * *(int *)state] = value;
    }
    return MPI_SUCCESS;
}

static int write_text(void *userbuf, MPI_Datatype type, int count, void *filebuf,
                      MPI_Offset position, void *state)
{
    return write_text_c(userbuf, type, count, filebuf, position, state);
}

static int text_extent(MPI_Datatype type, MPI_Aint *extent, void *state)
{
    (void)state;
    *extent = DIGITS;
    return type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static void check_text_representation(MPI_File fh)
{
    static int spacing = 2, values[2 * MANY], back[2 * MANY];
    MPI_Datatype spaced, cyclic;
    MPI_Status status;
    OK(MPI_Register_datarep_c("text", read_text_c, write_text_c, text_extent, &spacing));
    OK(MPI_Register_datarep("lines", MPI_CONVERSION_FN_NULL, write_text, text_extent, &spacing));
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    REFUSED(MPI_Register_datarep("native", NULL, NULL, text_extent, NULL), MPI_ERR_DUP_DATAREP,
            "native");
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&spaced);
    MPI_Type_create_subarray(1, &size, (int[]){1}, &rank, MPI_ORDER_C, MPI_INT, &cyclic);
    MPI_Type_commit(&cyclic);
    for (int64_t i = 0; i < MANY; i++)
        values[2 * i] = (int)i * size + rank;

    OK(MPI_File_set_view(fh, 0, MPI_INT, cyclic, "lines", MPI_INFO_NULL));
    OK(MPI_File_write_at_all(fh, 0, values, MANY, spaced, &status));
    REFUSED(MPI_File_read_at(fh, 0, back, 1, MPI_INT, &status), MPI_ERR_CONVERSION, "native sizes");
    REFUSED(MPI_File_write_at(fh, 0, &(int){POISON}, 1, MPI_INT, &status), MPI_ERR_CONVERSION,
            "\"lines\"");
    REFUSED(MPI_File_write_at(fh, 0, values, 1, MPI_FLOAT, &status), MPI_ERR_CONVERSION,
            "MPI_FLOAT");
    char stored[2 * DIGITS + 1] = {0};
    peek("stored", (int64_t)DIGITS * 123456, stored, sizeof stored - 1);
    CHECK_TEXT(stored, "01234560123457");

    /* More than is converted at a time, so the position matters. */
    OK(MPI_File_set_view(fh, 0, MPI_INT, cyclic, "text", MPI_INFO_NULL));
    OK(MPI_File_read(fh, back, MANY, spaced, &status));
    CHECK_EQUAL(count_of(&status, MPI_INT), MANY);
    CHECK(memcmp(back, values, sizeof back) == 0);
    MPI_Type_free(&spaced);
    MPI_Type_free(&cyclic);
}

int main(void)
{
    start(MPI_THREAD_SINGLE);
    MPI_File fh = scratch(MPI_COMM_WORLD, "stored");
    check_external_records(fh);
    check_text_representation(fh);
    OK(MPI_File_close(&fh));
    return MPI_Finalize();
}
