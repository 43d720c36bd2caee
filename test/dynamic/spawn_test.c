/* Spawning, seen from the parents and from the children, which are this program too.
 * test: ranks=0,2 env=PLAIT_rmaps_base_oversubscribe=1 flags=-D_GNU_SOURCE */
#include <limits.h>
#include <unistd.h>

#include "refusal.h"

static char *program;
static int rank, size;

struct report {
    int rank, size, appnum, universe, parents;
    char argument[32], variables[32], folder[PATH_MAX];
};

static int attribute(int key)
{
    int *value, flag;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, &value, &flag);
    CHECK(flag);
    return *value;
}

static MPI_Info info_of(const char *key, const char *value)
{
    MPI_Info info;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, value);
    return info;
}

/* Each side learns how many the other has, through a merged communicator. */
static void count_all(MPI_Comm link, int high)
{
    MPI_Comm all;
    int one = 1, sum, local, remote;
    MPI_Comm_size(link, &local);
    MPI_Comm_remote_size(link, &remote);
    MPI_Intercomm_merge(link, high, &all);
    MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, all);
    CHECK_EQUAL(sum, local + remote);
    MPI_Comm_disconnect(&all);
}

/* Takes the children's reports, at every parent, and lets them go. */
static void hear(MPI_Comm *children, int count, struct report *reports)
{
    int local, remote;
    MPI_Comm_size(*children, &local);
    MPI_Comm_remote_size(*children, &remote);
    CHECK_EQUAL(remote, count);
    MPI_Allgather(NULL, 0, MPI_BYTE, reports, sizeof *reports, MPI_BYTE, *children);
    for (int i = 0; i < count; i++) {
        CHECK_EQUAL(reports[i].rank, i);
        CHECK_EQUAL(reports[i].size, count);
        CHECK_EQUAL(reports[i].parents, local);
        CHECK(reports[i].universe >= count);
    }
    count_all(*children, 0);
    MPI_Comm_disconnect(children);
}

static void spawn_one_program(void)
{
    struct report reports[2];
    MPI_Comm children;
    int codes[3] = {-1, -1, -1}, root = size - 1;
    char here[PATH_MAX];
    /* Only the root's arguments count. */
    MPI_Comm_spawn(rank == root ? program : NULL, (char *[]){"a 'b' $c", NULL},
                   rank == root ? 2 : -1, MPI_INFO_NULL, root, MPI_COMM_WORLD, &children, codes);
    CHECK(codes[0] == MPI_SUCCESS && codes[1] == MPI_SUCCESS && codes[2] == -1);
    hear(&children, 2, reports);
    CHECK_TEXT(reports[1].argument, "a 'b' $c");
    CHECK_TEXT(reports[1].folder, getcwd(here, sizeof here));
    CHECK_EQUAL(reports[1].appnum, 0);
}

static void breed(void)
{
    struct report report;
    MPI_Comm child;
    MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_SELF, &child,
                   MPI_ERRCODES_IGNORE);
    hear(&child, 1, &report);
}

static void be_child(MPI_Comm parent, const char *argument)
{
    char name[MPI_MAX_OBJECT_NAME];
    int length;
    MPI_Comm again;
    MPI_Comm_get_name(parent, name, &length);
    CHECK_TEXT(name, "MPI_COMM_PARENT");
    MPI_Comm_get_parent(&again);
    CHECK(again == parent);
    if (strcmp(argument, "breed") == 0)
        breed();

    struct report report = {.rank = rank,
                            .size = size,
                            .appnum = attribute(MPI_APPNUM),
                            .universe = attribute(MPI_UNIVERSE_SIZE)};
    const char *first = getenv("FIRST"), *second = getenv("SECOND");
    MPI_Comm_remote_size(parent, &report.parents);
    snprintf(report.argument, sizeof report.argument, "%s", argument);
    snprintf(report.variables, sizeof report.variables, "%s|%s", first ? first : "",
             second ? second : "");
    CHECK(getcwd(report.folder, sizeof report.folder));
    MPI_Allgather(&report, sizeof report, MPI_BYTE, NULL, 0, MPI_BYTE, parent);
    count_all(parent, 1);
    MPI_Comm_disconnect(&parent);
    MPI_Comm_get_parent(&again);
    CHECK(again == MPI_COMM_NULL);
}

static void spawn_several_programs(void)
{
    char *folder = realpath(program, NULL), *name = strrchr(folder, '/');
    *name++ = 0;
    MPI_Info infos[] = {info_of("env", "FIRST=a=b\nSECOND= c\n"), info_of("wdir", "/"),
                        MPI_INFO_NULL};
    MPI_Info_set(infos[0], "soft", "1,8:2:-3,4"); /* of which 2 is the most up to 3 */
    MPI_Info_set(infos[0], "a key of another library", "");
    MPI_Info_set(infos[1], "path", folder);
    struct report reports[4];
    MPI_Comm children;
    int codes[5];
    MPI_Comm_spawn_multiple(
        3, (char *[]){program, name, program},
        (char **[]){(char *[]){NULL}, (char *[]){"x", NULL}, (char *[]){"breed", NULL}},
        (int[]){3, 1, 1}, infos, 0, MPI_COMM_WORLD, &children, codes);
    for (int i = 0; i < 5; i++)
        CHECK_EQUAL(codes[i], i == 2 ? MPI_ERR_SPAWN : MPI_SUCCESS);
    hear(&children, 4, reports);
    for (int i = 0; i < 4; i++) {
        CHECK_EQUAL(reports[i].appnum, i < 2 ? 0 : i - 1);
        CHECK_TEXT(reports[i].variables, i < 2 ? "a=b| c" : "|");
        CHECK_EQUAL(strcmp(reports[i].folder, "/") == 0, i == 2);
    }
    CHECK_TEXT(reports[0].argument, "");
    CHECK_TEXT(reports[2].argument, "x");
    MPI_Info_free(&infos[0]);
    MPI_Info_free(&infos[1]);
    free(folder);
}

static void check_failure(const char *command, const char *key, const char *value, const char *part)
{
    MPI_Info info = info_of(key, value);
    MPI_Comm children = MPI_COMM_WORLD;
    int codes[2] = {0};
    CHECK_REFUSED(
        MPI_Comm_spawn(command, MPI_ARGV_NULL, 2, info, 0, MPI_COMM_WORLD, &children, codes),
        MPI_ERR_SPAWN, part);
    CHECK(codes[0] == MPI_ERR_SPAWN && codes[1] == MPI_ERR_SPAWN);
    MPI_Info_free(&info);
}

static void spawn_in_vain(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    check_failure("./absent", "none", "", "cannot find the program './absent'");
    check_failure("true", "none", "", "ended without calling MPI_Init");
    check_failure("false", "none", "", "exited with status 1");
    check_failure(program, "wdir", "/absent", "'/absent', which cannot be entered");
    check_failure(program, "soft", "3:5", "no count from 1 to maxprocs, 2");
    check_failure(program, "soft", "1:2:0", "soft is '1:2:0'");
    check_failure(program, "env", "A=1\nB", "the line 'B'");
    check_failure(program, "map_by", "chance", "map_by is 'chance'");
    check_failure(program, "hostfile", "absent", "cannot read the hostfile absent");
    check_failure(program, "add-host", "-x", "no host's name");

    MPI_Comm world = MPI_COMM_WORLD, children;
    MPI_Info none = MPI_INFO_NULL;
    int *codes = MPI_ERRCODES_IGNORE;
    CHECK_REFUSED(MPI_Comm_spawn(program, NULL, 1, none, size, world, &children, codes),
                  MPI_ERR_ROOT, "root is");
    CHECK_REFUSED(MPI_Comm_spawn(program, NULL, -1, none, 0, world, &children, codes), MPI_ERR_ARG,
                  "maxprocs is -1");
    CHECK_REFUSED(MPI_Comm_spawn(NULL, NULL, 1, none, 0, world, &children, codes), MPI_ERR_ARG,
                  "command is NULL");
    CHECK_REFUSED(MPI_Comm_spawn_multiple(0, &program, MPI_ARGVS_NULL, &size, &none, 0, world,
                                          &children, codes),
                  MPI_ERR_ARG, "count is 0");
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

int main(int argc, char **argv)
{
    MPI_Comm parent;
    program = argv[0];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL) {
        spawn_in_vain();
        spawn_one_program();
        spawn_several_programs();
    } else {
        be_child(parent, argc > 1 ? argv[1] : "");
    }
    return MPI_Finalize();
}
