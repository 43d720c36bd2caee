/* test: ranks=0,2 */
#include "comm/faults.h"

static void check_keys(MPI_Info info, const char *initials)
{
    int count;
    MPI_Info_get_nkeys(info, &count);
    CHECK_EQUAL(count, strlen(initials));
    for (int i = 0; i < count; i++) {
        char key[MPI_MAX_INFO_KEY];
        MPI_Info_get_nthkey(info, i, key);
        CHECK_EQUAL(key[0], initials[i]);
    }
}

static void test_entries(void)
{
    MPI_Info info, copy;
    MPI_Info_create(&info);
    for (char key[] = "a"; key[0] <= 'k'; key[0]++)
        MPI_Info_set(info, key, "old");
    MPI_Info_set(info, "b", "replaced");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "c");
    MPI_Info_set(info, "c", "");
    check_keys(info, "abdefghijkc");
    CHECK_TEXT(value_of(info, "c"), "");
    MPI_Info_free(&info);
    CHECK(info == MPI_INFO_NULL);
    check_keys(copy, "abcdefghijk");

    char value[] = "########";
    int size = 0, found;
    MPI_Info_get_string(copy, "b", &size, NULL, &found);
    CHECK(found && size == 9);
    size = 4;
    MPI_Info_get_string(copy, "B", &size, value, &found);
    CHECK(!found && size == 4 && value[0] == '#');
    MPI_Info_get_string(copy, "b", &size, value, &found);
    CHECK(size == 9 && memcmp(value, "rep\0#", 5) == 0);
    MPI_Info_get(copy, "b", 4, value, &found);
    CHECK(memcmp(value, "repl\0#", 6) == 0);
    MPI_Info_get_valuelen(copy, "b", &size, &found);
    CHECK_EQUAL(size, 8);
    MPI_Info_free(&copy);
}

static void test_given_command_line(void)
{
    char long_word[3 * MPI_MAX_INFO_VAL] = "";
    memset(long_word, 'w', sizeof long_word - 1);
    char *words[] = {"solver", "-n", "5", long_word, "more"};
    MPI_Info info;
    MPI_Info_create_env(3, words, &info);
    CHECK_TEXT(value_of(info, "command"), "solver");
    CHECK_TEXT(value_of(info, "argv"), "-n 5");
    MPI_Info_free(&info);
    MPI_Info_create_env(5, words, &info);
    CHECK_EQUAL(strlen(value_of(info, "argv")), MPI_MAX_INFO_VAL - 1);
    MPI_Info_free(&info);
}

static void test_limits(void)
{
    char text[MPI_MAX_INFO_VAL + 2] = "";
    memset(text, 'x', sizeof text - 1);
    const char *end = text + sizeof text - 1;
    MPI_Info info, environment = MPI_INFO_ENV;
    MPI_Info_create(&info);
    CHECK_OK(MPI_Info_set(info, end - (MPI_MAX_INFO_KEY - 1), end - MPI_MAX_INFO_VAL));
    check_keys(info, "x");
    CHECK_FAULT(MPI_Info_set(info, end - MPI_MAX_INFO_KEY, "v"), MPI_ERR_INFO_KEY, "has 256");
    CHECK_FAULT(MPI_Info_set(info, "", "v"), MPI_ERR_INFO_KEY, "key is empty");
    CHECK_FAULT(MPI_Info_set(info, "k", text), MPI_ERR_INFO_VALUE, "has 1025");
    CHECK_FAULT(MPI_Info_delete(info, "absent"), MPI_ERR_INFO_NOKEY, "\"absent\"");
    CHECK_FAULT(MPI_Info_get_nthkey(info, 1, text), MPI_ERR_ARG, "n is 1");
    CHECK_FAULT(MPI_Info_set(MPI_INFO_NULL, "k", "v"), MPI_ERR_INFO, "MPI_INFO_NULL");
    CHECK_FAULT(MPI_Info_free(&environment), MPI_ERR_INFO, "predefined");
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    test_entries();
    test_given_command_line();
    MPI_Info early;
    MPI_Info_create_env(0, NULL, &early);
    MPI_Init(&argc, &argv);
    CHECK_TEXT(value_of(early, "command"), argv[0]);
    if (size_of(MPI_COMM_WORLD) > 1)
        CHECK_TEXT(value_of(early, "maxprocs"), "2");
    MPI_Info_free(&early);
    CHECK_TEXT(value_of(MPI_INFO_ENV, "command"), argv[0]);
    CHECK_TEXT(value_of(MPI_INFO_ENV, "maxprocs"), size_of(MPI_COMM_WORLD) == 1 ? "1" : "2");
    CHECK_TEXT(value_of(MPI_INFO_ENV, "thread_level"), "MPI_THREAD_SINGLE");
    return_faults();
    test_limits();
    MPI_Finalize();
    test_entries();
    return 0;
}
