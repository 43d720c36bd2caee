/* Parents, children and publishers for the tests of several jobs. The first argument is the role.
 * A process says when it has reached a point, and waits for a file to go on. */
#include <mpi.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

#include "check.h"

static char *program;
static int rank;

static void say(const char *line)
{
    if (rank == 0)
        puts(line);
    fflush(stdout);
}

static void await(const char *file)
{
    while (access(file, F_OK) != 0)
        usleep(2000);
}

static int spawn(char **arguments, int count, MPI_Info info, MPI_Comm *children)
{
    return MPI_Comm_spawn(program, arguments, count, info, 0, MPI_COMM_WORLD, children,
                          MPI_ERRCODES_IGNORE);
}

/* Each argument is "COUNT[;KEY=VALUE]...": a spawn, whose children's hosts or error are printed.
 * They all stay until the end, unless the argument starts with a minus. */
static void place(char **orders)
{
    MPI_Comm kept[16];
    int kept_count = 0;
    for (; *orders; orders++) {
        int count = (int)strtol(strsep(orders, ";"), NULL, 10), length;
        MPI_Info info;
        MPI_Info_create(&info);
        while (*orders) {
            const char *key = strsep(orders, "=");
            MPI_Info_set(info, key, strsep(orders, ";"));
        }
        char line[MPI_MAX_ERROR_STRING] = "", host[MPI_MAX_PROCESSOR_NAME];
        MPI_Comm children;
        int error = spawn((char *[]){"child", NULL}, abs(count), info, &children), size = 0;
        if (error)
            MPI_Error_string(error, line, &length);
        else
            MPI_Comm_remote_size(children, &size);
        for (int i = 0; i < size && rank == 0; i++) {
            MPI_Recv(host, sizeof host, MPI_CHAR, i, 0, children, MPI_STATUS_IGNORE);
            snprintf(line + strlen(line), sizeof line - strlen(line), "%s%.64s", i ? " " : "",
                     host);
        }
        say(line);
        if (!error && count < 0)
            MPI_Comm_disconnect(&children);
        else if (!error)
            kept[kept_count++] = children;
        MPI_Info_free(&info);
    }
    for (int i = 0; i < kept_count; i++)
        MPI_Comm_disconnect(&kept[i]);
}

static MPI_Comm parents(void)
{
    MPI_Comm parent;
    MPI_Comm_get_parent(&parent);
    return parent;
}

static void child(char **words)
{
    (void)words;
    char host[MPI_MAX_PROCESSOR_NAME] = "";
    int length;
    MPI_Comm parent = parents();
    MPI_Get_processor_name(host, &length);
    MPI_Send(host, sizeof host, MPI_CHAR, 0, 0, parent);
    MPI_Comm_disconnect(&parent);
}

/* "ROUNDS [PAUSE]...": after each round that is named, it waits for the file of that name. */
static void repeat(char **words)
{
    int rounds = (int)strtol(*words++, NULL, 10);
    for (int round = 1; round <= rounds; round++) {
        MPI_Comm children;
        char host[MPI_MAX_PROCESSOR_NAME];
        CHECK_EQUAL(spawn((char *[]){"child", NULL}, 1, MPI_INFO_NULL, &children), MPI_SUCCESS);
        MPI_Recv(host, sizeof host, MPI_CHAR, 0, 0, children, MPI_STATUS_IGNORE);
        MPI_Comm_disconnect(&children);
        if (*words && strtol(*words, NULL, 10) == round) {
            say(*words);
            await(*words++);
        }
    }
}

/* "joined|merged|parted killed|stays|leaves": what ties it to its child, and what it does then. */
static void parent(char **words)
{
    MPI_Comm link = parents(), merged;
    bool is_child = link != MPI_COMM_NULL;
    if (!is_child)
        CHECK_EQUAL(spawn((char *[]){"parent", words[0], words[1], NULL}, 1, MPI_INFO_NULL, &link),
                    MPI_SUCCESS);
    if (strcmp(words[0], "merged") == 0)
        MPI_Intercomm_merge(link, is_child, &merged);
    if (strcmp(words[0], "joined") != 0)
        MPI_Comm_disconnect(&link);
    if (!is_child && strcmp(words[1], "killed") == 0)
        raise(SIGKILL);
    if (is_child) {
        await("go");
        say("the child goes on");
    } else if (strcmp(words[1], "stays") == 0) {
        say("ready");
        await("go");
    }
}

static void bereaved(char **words)
{
    MPI_Comm link = parents();
    if (link != MPI_COMM_NULL) {
        MPI_Barrier(link);
        raise(SIGKILL);
    }
    CHECK_EQUAL(spawn((char *[]){"bereaved", NULL}, 1, MPI_INFO_NULL, &link), MPI_SUCCESS);
    MPI_Barrier(link);
    CHECK_CLASS(MPI_Recv(NULL, 0, MPI_INT, 0, 0, link, MPI_STATUS_IGNORE), MPI_ERR_PROC_ABORTED);
    MPI_Comm_disconnect(&link);
    place(words);
}

/* "joined|parted": the child aborts, and the parent makes no call that could tell it so. */
static void heedless(char **words)
{
    MPI_Comm link = parents();
    bool is_child = link != MPI_COMM_NULL;
    if (!is_child)
        CHECK_EQUAL(spawn((char *[]){"heedless", *words, NULL}, 1, MPI_INFO_NULL, &link),
                    MPI_SUCCESS);
    if (strcmp(*words, "parted") == 0)
        MPI_Comm_disconnect(&link);
    else if (is_child)
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, link, MPI_STATUS_IGNORE);
    else
        MPI_Send(NULL, 0, MPI_INT, 0, 0, link);
    if (is_child)
        MPI_Abort(MPI_COMM_WORLD, 7);
}

/* Calls a port on which nobody accepts. */
static void ignored(char **words)
{
    (void)words;
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm link;
    MPI_Open_port(MPI_INFO_NULL, port);
    CHECK_CLASS(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &link), MPI_ERR_PORT);
}

/* "SERVICE": rank 0 publishes it and rank 1 unpublishes it, twice. */
static void withdraw(char **words)
{
    char port[MPI_MAX_PORT_NAME];
    for (int round = 0; round < 2; round++) {
        if (rank == 0)
            CHECK_EQUAL(MPI_Publish_name(*words, MPI_INFO_NULL, "here"), MPI_SUCCESS);
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 1)
            CHECK_EQUAL(MPI_Unpublish_name(*words, MPI_INFO_NULL, "here"), MPI_SUCCESS);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    CHECK_EQUAL(MPI_Lookup_name(*words, MPI_INFO_NULL, port), MPI_ERR_NAME);
}

static void look_up(char **words)
{
    char port[MPI_MAX_PORT_NAME];
    int error = MPI_Lookup_name(*words, MPI_INFO_NULL, port);
    MPI_Comm parent = parents();
    CHECK(error == MPI_SUCCESS || error == MPI_ERR_NAME);
    say(error ? "absent" : port);
    if (parent != MPI_COMM_NULL)
        MPI_Comm_disconnect(&parent);
}

/* "SERVICE PORT [HOST]": with a host, a child there looks the name up. */
static void publish(char **words)
{
    CHECK_EQUAL(MPI_Publish_name(words[0], MPI_INFO_NULL, words[1]), MPI_SUCCESS);
    if (words[2]) {
        MPI_Comm seeker;
        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Info_set(info, "host", words[2]);
        CHECK_EQUAL(spawn((char *[]){"look_up", words[0], NULL}, 1, info, &seeker), MPI_SUCCESS);
        MPI_Comm_disconnect(&seeker);
        MPI_Info_free(&info);
        return;
    }
    /* A forked child has the name's file too, and must not keep the name alive. */
    if (fork() == 0) {
        await("go");
        _exit(0);
    }
    say("ready");
    await("go");
}

static void universe(char **words)
{
    int *size, flag;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &size, &flag);
    printf("universe %d\n", *size);
    MPI_Comm link = parents();
    if (*words)
        CHECK_EQUAL(spawn((char *[]){"universe", NULL}, 1, MPI_INFO_NULL, &link), MPI_SUCCESS);
    if (link != MPI_COMM_NULL)
        MPI_Comm_disconnect(&link);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(char **words);
    } roles[] = {{"place", place},     {"child", child},       {"repeat", repeat},
                 {"parent", parent},   {"bereaved", bereaved}, {"look_up", look_up},
                 {"publish", publish}, {"universe", universe}, {"heedless", heedless},
                 {"ignored", ignored}, {"withdraw", withdraw}};
    program = argv[0];
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    for (size_t i = 0; argc > 1 && i < sizeof roles / sizeof *roles; i++) {
        if (strcmp(argv[1], roles[i].name) == 0) {
            roles[i].play(argv + 2);
            return MPI_Finalize();
        }
    }
    return 2;
}
