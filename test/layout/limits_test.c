/* test: ranks=0
 * Datatypes at their limits, and the errors for bad arguments. */
#include <limits.h>
#include <mpi.h>

#include "check.h"

static void check_refusal(int code, int want, const char *text)
{
    char message[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, message, &length);
    CHECK_CONTAINS(message, text);
    CHECK_CLASS(code, want);
}

static void check_lists(void)
{
    MPI_Datatype type = MPI_INT;
    int ones[] = {1, 1};
    check_refusal(MPI_Type_contiguous(-1, MPI_INT, &type), MPI_ERR_COUNT, "count is -1");
    check_refusal(MPI_Type_vector(1, -2, 1, MPI_INT, &type), MPI_ERR_ARG, "blocklength is -2");
    check_refusal(MPI_Type_indexed(2, (int[]){1, -3}, ones, MPI_INT, &type), MPI_ERR_ARG,
                  "array_of_blocklengths[1] is -3");
    check_refusal(MPI_Type_indexed(2, ones, NULL, MPI_INT, &type), MPI_ERR_ARG,
                  "array_of_displacements is NULL");
    check_refusal(MPI_Type_create_struct(2, ones, (MPI_Aint[]){0, 8},
                                         (MPI_Datatype[]){MPI_INT, MPI_DATATYPE_NULL}, &type),
                  MPI_ERR_TYPE, "array_of_types[1] is MPI_DATATYPE_NULL");
    type = MPI_INT;
    check_refusal(MPI_Type_free(&type), MPI_ERR_TYPE, "MPI_INT, which is predefined");
    check_refusal(MPI_Type_get_contents(MPI_INT, 2, 0, 0, ones, NULL, NULL), MPI_ERR_TYPE,
                  "no contents");
    MPI_Type_vector(2, 1, 2, MPI_INT, &type);
    MPI_Datatype old;
    check_refusal(MPI_Type_get_contents(type, 2, 0, 1, ones, NULL, &old), MPI_ERR_ARG,
                  "max_integers is 2; this datatype needs 3");
    MPI_Type_free(&type);
}

static int make_subarray(int ndims, int size, int subsize, int start, int order)
{
    MPI_Datatype type;
    return MPI_Type_create_subarray(ndims, &size, &subsize, &start, order, MPI_INT, &type);
}

static int make_darray(int size, int rank, int distribution, int argument, int processes)
{
    MPI_Datatype type;
    return MPI_Type_create_darray(size, rank, 1, (int[]){10}, &distribution, &argument, &processes,
                                  MPI_ORDER_C, MPI_INT, &type);
}

static void check_arrays(void)
{
    check_refusal(make_subarray(0, 4, 2, 0, MPI_ORDER_C), MPI_ERR_ARG, "ndims is 0");
    check_refusal(make_subarray(1, 0, 0, 0, MPI_ORDER_C), MPI_ERR_ARG, "array_of_sizes[0] is 0");
    check_refusal(make_subarray(1, 4, 5, 0, MPI_ORDER_C), MPI_ERR_ARG,
                  "[0] is 5; it must be from 0 to 4");
    check_refusal(make_subarray(1, 4, 2, 3, MPI_ORDER_C), MPI_ERR_ARG,
                  "[0] is 3; it must be from 0 to 2");
    check_refusal(make_subarray(1, 4, 2, 0, 1), MPI_ERR_ARG, "order is 1");
    check_refusal(make_darray(2, 2, MPI_DISTRIBUTE_CYCLIC, 1, 2), MPI_ERR_RANK, "rank is 2");
    check_refusal(make_darray(2, 0, MPI_DISTRIBUTE_CYCLIC, 1, 3), MPI_ERR_ARG, "psizes is 3");
    check_refusal(make_darray(2, 0, MPI_DISTRIBUTE_CYCLIC, 1, 0), MPI_ERR_ARG, "psizes[0] is 0");
    check_refusal(make_darray(2, 0, MPI_DISTRIBUTE_CYCLIC, 0, 2), MPI_ERR_ARG, "dargs[0] is 0");
    check_refusal(make_darray(2, 0, MPI_DISTRIBUTE_BLOCK, 4, 2), MPI_ERR_ARG, "must be 5 or more");
    check_refusal(make_darray(2, 0, 7, 5, 2), MPI_ERR_ARG, "array_of_distribs[0] is 7");
}

static void check_buffers(void)
{
    int data[4] = {0}, packed[4], position = 0;
    MPI_Datatype type;
    MPI_Comm self = MPI_COMM_SELF;
    MPI_Type_contiguous(2, MPI_INT, &type);
    check_refusal(MPI_Pack(data, 1, type, packed, 16, &position, self), MPI_ERR_TYPE,
                  "not committed");
    MPI_Type_free(&type);
    check_refusal(MPI_Pack(data, -1, MPI_INT, packed, 16, &position, self), MPI_ERR_COUNT,
                  "incount is -1");
    check_refusal(MPI_Pack(NULL, 1, MPI_INT, packed, 16, &position, self), MPI_ERR_BUFFER,
                  "inbuf is NULL");
    check_refusal(MPI_Pack(data, 4, MPI_INT, packed, 15, &position, self), MPI_ERR_TRUNCATE,
                  "outsize is 15");
    check_refusal(MPI_Unpack(packed, 3, &position, data, 1, MPI_INT, self), MPI_ERR_TRUNCATE,
                  "insize is 3");
    position = 17;
    check_refusal(MPI_Pack(data, 0, MPI_INT, packed, 16, &position, self), MPI_ERR_ARG,
                  "position is 17");
    check_refusal(MPI_Reduce_local(MPI_IN_PLACE, data, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER,
                  "inbuf is MPI_IN_PLACE");
    check_refusal(MPI_Reduce_local(packed, data, 1, MPI_FLOAT, MPI_BOR), MPI_ERR_OP,
                  "MPI_BOR, which is not defined on MPI_FLOAT");
    check_refusal(MPI_Reduce_local_c(packed, data, INT64_MAX / 2, MPI_INT, MPI_SUM), MPI_ERR_COUNT,
                  "2^63 bytes");
    check_refusal(MPI_Reduce_local(data, data, 1, MPI_INT, MPI_SUM), MPI_ERR_BUFFER, "same buffer");
    check_refusal(MPI_Get_count(MPI_STATUS_IGNORE, MPI_INT, data), MPI_ERR_ARG, "status is");
}

static void check_absolute_addresses(void)
{
    static double far = 2.5;
    int near = 7, position = 0;
    char packed[12];
    MPI_Aint places[2];
    MPI_Datatype type;
    MPI_Get_address(&near, &places[0]);
    MPI_Get_address(&far, &places[1]);
    MPI_Type_create_struct(2, (int[]){1, 1}, places, (MPI_Datatype[]){MPI_INT, MPI_DOUBLE}, &type);
    MPI_Type_commit(&type);
    CHECK_EQUAL(MPI_Pack(MPI_BOTTOM, 1, type, packed, sizeof packed, &position, MPI_COMM_SELF),
                MPI_SUCCESS);
    far = near = position = 0;
    CHECK_EQUAL(MPI_Unpack(packed, sizeof packed, &position, MPI_BOTTOM, 1, type, MPI_COMM_SELF),
                MPI_SUCCESS);
    CHECK(near == 7 && far == 2.5);
    check_refusal(MPI_Reduce_local(MPI_BOTTOM, MPI_BOTTOM, 1, type, MPI_SUM), MPI_ERR_OP, "mixes");
    MPI_Type_free(&type);
}

static void check_size_limit(void)
{
    MPI_Datatype huge, type;
    MPI_Count size;
    CHECK_EQUAL(MPI_Type_vector(INT_MAX, INT_MAX, INT_MAX, MPI_SHORT, &huge), MPI_SUCCESS);
    MPI_Type_size_c(huge, &size);
    CHECK_EQUAL(size, 2LL * INT_MAX * INT_MAX);
    const int too_large = MPI_ERR_VALUE_TOO_LARGE;
    check_refusal(MPI_Type_contiguous(2, huge, &type), too_large, "the limit is");
    CHECK_CLASS(MPI_Type_vector(2, 1, 0, huge, &type), too_large);
    CHECK_CLASS(MPI_Type_create_hvector(3, 1, INT64_MIN / 2 - 1, MPI_CHAR, &type), too_large);
    CHECK_CLASS(MPI_Type_create_resized(MPI_INT, INT64_MAX, 1, &type), too_large);
    CHECK_CLASS(MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){INT64_MIN, 0}, MPI_INT, &type),
                too_large);
    MPI_Type_free(&huge);
}

/* Each level repeats the last and adds a byte, after a gap. */
static void check_depth_limit(void)
{
    enum { DEPTH = 1000 };
    static unsigned char data[3 * DEPTH + 1], packed[DEPTH + 1];
    MPI_Datatype type = MPI_BYTE, next;
    for (int level = 1; level <= DEPTH; level++) {
        MPI_Aint places[] = {0, 2 * level + level / 2};
        data[places[1]] = (unsigned char)level;
        CHECK_EQUAL(MPI_Type_create_struct(2, (int[]){1, 1}, places,
                                           (MPI_Datatype[]){type, MPI_CHAR}, &next),
                    MPI_SUCCESS);
        if (level > 1)
            MPI_Type_free(&type);
        type = next;
    }
    check_refusal(MPI_Type_contiguous(1, type, &next), MPI_ERR_TYPE, "the limit is 1000");
    MPI_Type_commit(&type);
    MPI_Aint position = 0;
    MPI_Pack_external("external32", data, 1, type, packed, sizeof packed, &position);
    for (int level = 1; level <= DEPTH; level++)
        CHECK_EQUAL(packed[level], level % 256);
    MPI_Type_free(&type);
}

static void check_names_and_status(void)
{
    char name[2 * MPI_MAX_OBJECT_NAME] = "";
    int got;
    MPI_Datatype type;
    MPI_Type_contiguous(0, MPI_INT, &type);
    memset(name, 'x', sizeof name - 1);
    MPI_Type_set_name(type, name);
    MPI_Type_get_name(type, name, &got);
    CHECK_EQUAL(got, MPI_MAX_OBJECT_NAME - 1);
    MPI_Type_set_name(type, " halo  ");
    MPI_Type_get_name(type, name, &got);
    CHECK_TEXT(name, " halo");

    MPI_Status status;
    MPI_Status_set_elements(&status, MPI_INT, 3);
    MPI_Get_count(&status, type, &got);
    CHECK_EQUAL(got, MPI_UNDEFINED);
    check_refusal(MPI_Status_set_elements(&status, type, 1), MPI_ERR_COUNT, "count is 1");
    MPI_Status_set_elements(&status, type, 0);
    MPI_Get_count(&status, type, &got);
    CHECK_EQUAL(got, 0);
    MPI_Status_set_cancelled(&status, 5);
    MPI_Test_cancelled(&status, &got);
    CHECK_EQUAL(got, 1);
    MPI_Status_set_source(&status, 2);
    MPI_Status_set_tag(&status, 3);
    MPI_Status_set_error(&status, 4);
    CHECK(status.MPI_SOURCE == 2 && status.MPI_TAG == 3 && status.MPI_ERROR == 4);
    MPI_Type_free(&type);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    check_lists();
    check_arrays();
    check_buffers();
    check_absolute_addresses();
    check_size_limit();
    check_depth_limit();
    check_names_and_status();
    return MPI_Finalize();
}
