/* test: ranks=1
 * The superseded procedures, and the conversions of handles and statuses. */
#include <mpi.h>

#include "check.h"

static void check_bounds(MPI_Datatype type, MPI_Aint lb, MPI_Aint ub)
{
    MPI_Aint got;
    MPI_Type_lb(type, &got);
    CHECK_EQUAL(got, lb);
    MPI_Type_ub(type, &got);
    CHECK_EQUAL(got, ub);
    MPI_Type_extent(type, &got);
    CHECK_EQUAL(got, ub - lb);
    MPI_Type_free(&type);
}

static void datatypes(void)
{
    int array[4] = {0}, lengths[] = {1, 2};
    MPI_Aint first, last, displacements[] = {-4, 16};
    MPI_Address(&array[0], &first);
    MPI_Get_address(&array[3], &last);
    CHECK_EQUAL(MPI_Aint_diff(last, first), 3 * sizeof(int));
    CHECK_EQUAL(MPI_Aint_add(last, -12), first);

    MPI_Datatype type;
    MPI_Type_hvector(3, 1, 40, MPI_INT, &type);
    check_bounds(type, 0, 84);
    MPI_Type_hindexed(2, lengths, displacements, MPI_INT, &type);
    check_bounds(type, -4, 24);
    MPI_Type_struct(2, lengths, displacements, (MPI_Datatype[]){MPI_INT, MPI_SHORT}, &type);
    check_bounds(type, -4, 20);
}

static int count_deletion(MPI_Comm comm, int keyval, void *value, void *deletions)
{
    CHECK(comm != MPI_COMM_NULL && keyval != MPI_KEYVAL_INVALID);
    CHECK_TEXT(value, "value");
    ++*(int *)deletions;
    return MPI_SUCCESS;
}

static void attributes(void)
{
    int key, found, deletions = 0;
    char *value;
    MPI_Comm copy;
    MPI_Keyval_create(MPI_DUP_FN, count_deletion, &key, &deletions);
    MPI_Attr_put(MPI_COMM_SELF, key, "value");
    MPI_Comm_dup(MPI_COMM_SELF, &copy);
    MPI_Attr_get(copy, key, (void *)&value, &found);
    CHECK(found);
    CHECK_TEXT(value, "value");
    MPI_Attr_delete(MPI_COMM_SELF, key);
    MPI_Keyval_free(&key);
    MPI_Comm_free(&copy);
    CHECK_EQUAL(deletions, 2);
    CHECK_EQUAL(key, MPI_KEYVAL_INVALID);
}

static int raised;

/* NOLINTNEXTLINE(readability-non-const-parameter): the standard fixes the signature. */
static void note_error(MPI_Comm *comm, int *code, ...)
{
    CHECK(*comm == MPI_COMM_WORLD);
    raised = *code;
}

static void error_handlers(void)
{
    MPI_Errhandler made, got;
    MPI_Errhandler_create(note_error, &made);
    MPI_Errhandler_set(MPI_COMM_WORLD, made);
    MPI_Errhandler_get(MPI_COMM_WORLD, &got);
    CHECK(got == made);
    MPI_Comm_size(MPI_COMM_WORLD, NULL);
    CHECK_EQUAL(raised, MPI_ERR_ARG);
    MPI_Errhandler_free(&got);
    MPI_Errhandler_free(&made);
}

static void conversions(void)
{
    MPI_Group group;
    MPI_Comm_group(MPI_COMM_WORLD, &group);
    CHECK(MPI_Group_fromint(MPI_Group_toint(group)) == group);
    CHECK(MPI_Group_f2c(MPI_Group_c2f(group)) == group);
    CHECK_EQUAL(MPI_Comm_toint(MPI_COMM_WORLD), 0x101);
    MPI_Group_free(&group);

    MPI_Status status = {.MPI_SOURCE = 3, .MPI_TAG = 4}, back;
    MPI_Fint array[MPI_F_STATUS_SIZE];
    MPI_F08_status f08;
    int count;
    MPI_Status_set_elements(&status, MPI_INT, 5);
    MPI_Status_c2f(&status, array);
    CHECK(array[MPI_F_SOURCE] == 3 && array[MPI_F_TAG] == 4);
    MPI_Status_f2f08(array, &f08);
    MPI_Status_f082c(&f08, &back);
    MPI_Get_count(&back, MPI_INT, &count);
    CHECK_EQUAL(count, 5);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    datatypes();
    attributes();
    error_handlers();
    conversions();
    MPI_Finalize();
    return 0;
}
