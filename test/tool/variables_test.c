/* test: ranks=0 env=PLAIT_btl=self,shm
 * Control variables, categories and enumerations, from before MPI starts. */
#include <mpi.h>
#include <pthread.h>

#include "check.h"

#define OK(call) CHECK_EQUAL(call, MPI_SUCCESS)

static MPI_T_cvar_handle open_control(const char *name, MPI_Datatype want, int want_scope)
{
    int index, scope, count;
    MPI_Datatype datatype;
    MPI_T_cvar_handle handle;
    OK(MPI_T_cvar_get_index(name, &index));
    OK(MPI_T_cvar_get_info(index, NULL, NULL, NULL, &datatype, NULL, NULL, NULL, NULL, &scope));
    CHECK(datatype == want && scope == want_scope);
    OK(MPI_T_cvar_handle_alloc(index, NULL, &handle, &count));
    CHECK_EQUAL(count, want == MPI_CHAR ? 4097 : 1);
    return handle;
}

static void *every_control_is_in_one_category(void *unused)
{
    int count, categories, members[256], seen[256] = {0}, index, parts, stamp;
    OK(MPI_T_cvar_get_num(&count));
    OK(MPI_T_category_get_num(&categories));
    OK(MPI_T_category_changed(&stamp));
    CHECK(count > 20 && count < 256);
    for (int category = 0; category < categories; category++) {
        char name[64];
        int length = sizeof name, controls;
        OK(MPI_T_category_get_info(category, name, &length, NULL, NULL, &controls, NULL, &parts));
        OK(MPI_T_category_get_index(name, &index));
        CHECK(index == category && parts == (category ? 0 : categories - 1));
        OK(MPI_T_category_get_cvars(category, 256, members));
        for (int i = 0; i < controls; i++)
            seen[members[i]]++;
    }
    for (int control = 0; control < count; control++) {
        char name[128];
        int length = sizeof name, help = 0;
        OK(MPI_T_cvar_get_info(control, name, &length, NULL, NULL, NULL, NULL, &help, NULL, NULL));
        OK(MPI_T_cvar_get_index(name, &index));
        CHECK(seen[control] == 1 && index == control && help > 10);
    }
    return unused;
}

static void the_root_has_the_rest(void)
{
    int root, count, in_root, members[3] = {-1, -1, -1};
    OK(MPI_T_category_get_index("plait", &root));
    OK(MPI_T_category_get_info(root, NULL, NULL, NULL, NULL, NULL, &in_root, NULL));
    OK(MPI_T_pvar_get_num(&count));
    CHECK_EQUAL(in_root, count);
    OK(MPI_T_category_get_num_events(root, &in_root));
    OK(MPI_T_event_get_num(&count));
    CHECK_EQUAL(in_root, count);
    OK(MPI_T_category_get_pvars(root, 2, members));
    CHECK(members[1] == 1 && members[2] == -1);
    OK(MPI_T_category_get_events(root, 3, members));
    CHECK_EQUAL(members[2], 2);
    OK(MPI_T_category_get_categories(root, 1, members));
    char name[8];
    int length = sizeof name;
    OK(MPI_T_category_get_info(members[0], name, &length, NULL, NULL, NULL, NULL, NULL));
    CHECK_TEXT(name, "btl");
    CHECK_EQUAL(MPI_T_category_get_cvars(-1, 1, members), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQUAL(MPI_T_category_get_index("moon", &root), MPI_T_ERR_INVALID_NAME);
}

static void a_switch_has_named_values(void)
{
    int index, count, value, length = 4;
    char name[8];
    MPI_T_enum names;
    OK(MPI_T_cvar_get_index("mpi_yield_when_idle", &index));
    OK(MPI_T_cvar_get_info(index, name, &length, NULL, NULL, &names, NULL, NULL, NULL, NULL));
    CHECK_TEXT(name, "mpi");
    OK(MPI_T_enum_get_info(names, &count, NULL, &length));
    CHECK(count == 2 && length == sizeof "boolean");
    OK(MPI_T_enum_get_item(names, 1, &value, name, &length));
    CHECK(value == 1 && strcmp(name, "true") == 0);
    CHECK_EQUAL(MPI_T_enum_get_item(names, 2, &value, name, &length), MPI_T_ERR_INVALID_INDEX);
    CHECK_EQUAL(MPI_T_enum_get_info(MPI_T_ENUM_NULL, &count, NULL, NULL), MPI_T_ERR_INVALID_HANDLE);
}

/* With no window, even the shortest send waits for its receive. */
static void check_window_is_shut(void)
{
    int flag;
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, &request);
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Recv(NULL, 0, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

int main(void)
{
    int provided, number;
    CHECK_EQUAL(MPI_T_cvar_get_num(&number), MPI_T_ERR_NOT_INITIALIZED);
    CHECK_EQUAL(MPI_T_init_thread(-5, &provided), MPI_T_ERR_INVALID);
    OK(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &provided));
    CHECK_EQUAL(provided, MPI_THREAD_MULTIPLE);
    OK(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided));
    OK(MPI_T_finalize());
    CHECK_EQUAL(MPI_T_cvar_get_num(NULL), MPI_T_ERR_INVALID);
    CHECK_EQUAL(MPI_T_cvar_get_index("moon", &number), MPI_T_ERR_INVALID_NAME);

    pthread_t thread;
    pthread_create(&thread, NULL, every_control_is_in_one_category, NULL);
    the_root_has_the_rest();
    a_switch_has_named_values();
    pthread_join(thread, NULL);

    char text[4097];
    MPI_T_cvar_handle btl = open_control("btl", MPI_CHAR, MPI_T_SCOPE_ALL_EQ);
    OK(MPI_T_cvar_read(btl, text));
    CHECK_TEXT(text, "self,shm");
    OK(MPI_T_cvar_write(btl, "self"));
    OK(MPI_T_cvar_read(btl, text));
    CHECK_TEXT(text, "self");

    MPI_Count bytes;
    MPI_T_cvar_handle window = open_control("btl_eager_window", MPI_COUNT, MPI_T_SCOPE_ALL_EQ);
    CHECK_EQUAL(MPI_T_cvar_write(window, &(MPI_Count){-1}), MPI_T_ERR_INVALID);
    OK(MPI_T_cvar_read(window, &bytes));
    CHECK_EQUAL(bytes, 8 << 20);
    OK(MPI_T_cvar_write(window, &(MPI_Count){0}));

    MPI_T_cvar_handle tag = open_control("orte_tag_output", MPI_INT, MPI_T_SCOPE_READONLY),
                      stale = tag;
    CHECK_EQUAL(MPI_T_cvar_write(tag, &(int){1}), MPI_T_ERR_CVAR_SET_NEVER);
    OK(MPI_T_cvar_handle_free(&tag));
    CHECK(tag == MPI_T_CVAR_HANDLE_NULL);
    CHECK_EQUAL(MPI_T_cvar_read(stale, &number), MPI_T_ERR_INVALID_HANDLE);

    MPI_Init(NULL, NULL);
    check_window_is_shut();
    CHECK_EQUAL(MPI_T_cvar_write(window, &bytes), MPI_T_ERR_CVAR_SET_NEVER);
    MPI_Finalize();
    OK(MPI_T_cvar_read(window, &bytes));
    CHECK_EQUAL(bytes, 0);
    OK(MPI_T_finalize());
    CHECK_EQUAL(MPI_T_finalize(), MPI_T_ERR_NOT_INITIALIZED);
    return 0;
}
