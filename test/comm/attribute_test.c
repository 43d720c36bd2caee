/* Values point into `letters`, and callbacks write what they see to `trace`. test: ranks=1,3 */
#include "construct/members.h"

static char letters[] = "abcdef", trace[32];
static int failing_copy, failing_delete;

static void check_trace(const char *want)
{
    CHECK_TEXT(trace, want);
    memset(trace, 0, sizeof trace);
}

/* A copy is the letter three further on. */
static int copy(int keyval, void *extra, char *in, void *out, int *flag)
{
    CHECK(extra == trace);
    trace[strlen(trace)] = (char)(*in - 'a' + 'A');
    *(char **)out = in + 3;
    *flag = 1;
    return keyval == failing_copy ? MPI_ERR_QUOTA : MPI_SUCCESS;
}

static int forget(int keyval, const char *value)
{
    trace[strlen(trace)] = *value;
    return keyval == failing_delete ? MPI_ERR_IO : MPI_SUCCESS;
}

static char letter_on(MPI_Comm comm, int keyval)
{
    char *value;
    int found;
    CHECK_OK(MPI_Comm_get_attr(comm, keyval, &value, &found));
    return (char)(found ? *value : '-');
}

static int copy_on_comm(MPI_Comm comm, int keyval, void *extra, void *in, void *out, int *flag)
{
    CHECK_EQUAL(letter_on(comm, keyval), *(char *)in);
    return copy(keyval, extra, in, out, flag);
}

/* `extra`, unless it is `trace`, is another key to delete. */
static int delete_on_comm(MPI_Comm comm, int keyval, void *value, void *extra)
{
    CHECK_EQUAL(letter_on(comm, keyval), *(char *)value);
    if (extra != trace)
        CHECK_OK(MPI_Comm_delete_attr(comm, *(int *)extra));
    return forget(keyval, value);
}

static int copy_on_type(MPI_Datatype type, int keyval, void *extra, void *in, void *out, int *flag)
{
    CHECK(type == MPI_INT);
    return copy(keyval, extra, in, out, flag);
}

static int delete_on_type(MPI_Datatype type, int keyval, void *value, void *extra)
{
    CHECK(type != MPI_DATATYPE_NULL && extra == trace);
    return forget(keyval, value);
}

static void test_callbacks(void)
{
    MPI_Comm comm, twin;
    int keys[3];
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int i = 0; i < 3; i++) {
        MPI_Comm_create_keyval(copy_on_comm, delete_on_comm, &keys[i], trace);
        MPI_Comm_set_attr(comm, keys[i], letters + i);
    }
    CHECK_OK(MPI_Comm_dup(comm, &twin));
    CHECK_OK(MPI_Comm_free(&twin));
    check_trace("ABCfed");

    failing_copy = keys[1];
    CHECK_FAULT(MPI_Comm_dup(comm, &twin), MPI_ERR_QUOTA, "the copy callback");
    check_trace("ABd");

    failing_delete = keys[2];
    CHECK_FAULT(MPI_Comm_set_attr(comm, keys[2], letters), MPI_ERR_IO, "the delete callback");
    CHECK_CLASS(MPI_Comm_free(&comm), MPI_ERR_IO);
    CHECK_EQUAL(letter_on(comm, keys[2]), 'c');
    check_trace("cc");
    failing_copy = failing_delete = 0;

    CHECK_OK(MPI_Comm_set_attr(comm, keys[0], letters + 5));
    CHECK_OK(MPI_Comm_delete_attr(comm, keys[1]));
    CHECK_EQUAL(letter_on(comm, keys[1]), '-');
    for (int i = 0; i < 3; i++)
        CHECK_OK(MPI_Comm_free_keyval(&keys[i]));
    CHECK_EQUAL(keys[0], MPI_KEYVAL_INVALID);
    CHECK_OK(MPI_Comm_free(&comm));
    check_trace("abfc");
}

static void test_keys_that_delete_each_other(void)
{
    MPI_Comm comm, twin;
    int kept, dropped;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, delete_on_comm, &kept, &dropped);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_on_comm, &dropped, &kept);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_set_attr(comm, kept, letters);
    MPI_Comm_set_attr(comm, dropped, letters + 1);
    MPI_Comm_dup(comm, &twin);
    CHECK(letter_on(twin, kept) == 'a' && letter_on(twin, dropped) == '-');
    CHECK_OK(MPI_Comm_free(&comm));
    CHECK_OK(MPI_Comm_free(&twin));
    check_trace("aba");
    MPI_Comm_free_keyval(&kept);
    int stale = dropped;
    MPI_Comm_free_keyval(&dropped);
    CHECK_FAULT(MPI_Comm_set_attr(MPI_COMM_SELF, stale, NULL), MPI_ERR_KEYVAL, "freed");
}

/* Leaves an attribute on MPI_INT. */
static void test_datatypes(void)
{
    MPI_Datatype twin, vector, inner;
    int key, integers[1];
    MPI_Type_create_keyval(copy_on_type, delete_on_type, &key, trace);
    MPI_Type_set_attr(MPI_INT, key, letters);
    CHECK_FAULT(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL), MPI_ERR_KEYVAL, "key for datatypes");
    MPI_Type_dup(MPI_INT, &twin);
    MPI_Type_contiguous(2, twin, &vector);
    MPI_Type_get_contents(vector, 1, 0, 1, integers, NULL, &inner);
    MPI_Type_free(&inner);
    check_trace("A");
    MPI_Type_free(&twin);
    check_trace("d");
    MPI_Type_free(&vector);
    MPI_Type_free_keyval(&key);
}

static int predefined(int keyval)
{
    int *value, found;
    CHECK_OK(MPI_Comm_get_attr(MPI_COMM_WORLD, keyval, &value, &found));
    CHECK(found);
    CHECK_FAULT(MPI_Comm_delete_attr(MPI_COMM_WORLD, keyval), MPI_ERR_KEYVAL, "predefined");
    return *value;
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_faults();
    test_callbacks();
    test_keys_that_delete_each_other();
    test_datatypes();
    CHECK_EQUAL(predefined(MPI_TAG_UB), INT32_MAX);
    CHECK_EQUAL(predefined(MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQUAL(predefined(MPI_APPNUM), 0);
    int size = size_of(MPI_COMM_WORLD);
    CHECK_EQUAL(predefined(MPI_WTIME_IS_GLOBAL),
                members_here(members_from(0, 1, size)).count == size);
    CHECK_EQUAL(predefined(MPI_LASTUSEDCODE), MPI_ERR_LASTCODE);
    CHECK(predefined(MPI_UNIVERSE_SIZE) >= size);

    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, delete_on_comm, &key, trace);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, letters + 1);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, letters + 2);
    MPI_Comm_free_keyval(&key);
    CHECK_OK(MPI_Finalize());
    check_trace("bca");
    return 0;
}
