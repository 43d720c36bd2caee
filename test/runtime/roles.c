/* The ranks' side of the launcher's tests. Usage: roles ROLE [ARGUMENT] */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static const char *program, *argument;
static int rank, size;

static void start(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int one = 1, members = 0;
    MPI_Allreduce(&one, &members, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(members, size);
}

static void say(const char *line)
{
    puts(line);
    fflush(stdout);
}

/* Waits for a message that nobody sends. */
static void block(void)
{
    MPI_Recv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    CHECK(!"a receive with no sender returned");
}

/* Returns in the last rank only. */
static void start_last(void)
{
    start();
    if (rank != size - 1)
        block();
}

static void hello(void)
{
    start();
    printf("%d of %d\n", rank, size);
}

static void attributes(void)
{
    int *appnum, *universe, found;
    start();
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_APPNUM, &appnum, &found);
    CHECK(found);
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, &universe, &found);
    CHECK(found);
    printf("%d %s app %d universe %d\n", rank, argument, *appnum, *universe);
}

static void stuck(void)
{
    start_last();
    say("ready");
    block();
}

static void crash(void)
{
    start_last();
    signal(SIGSEGV, SIG_DFL); /* a sanitizer has a handler */
    raise(SIGSEGV);
}

static void abort_last(void)
{
    start_last();
    printf("last words");
    MPI_Abort(MPI_COMM_WORLD, (int)strtol(argument, NULL, 10));
}

static void abort_all(void)
{
    start();
    MPI_Abort(MPI_COMM_WORLD, 42);
}

static void abort_early(void)
{
    MPI_Abort(MPI_COMM_WORLD, 42);
}

static void *read_input(void *unused)
{
    getchar();
    return unused;
}

static void abort_while_reading(void)
{
    pthread_t reader;
    start();
    pthread_create(&reader, NULL, read_input, NULL);
    while (ftrylockfile(stdin) == 0)
        funlockfile(stdin);
    MPI_Abort(MPI_COMM_WORLD, 42);
}

static void leave(void)
{
    start_last();
    _Exit((int)strtol(argument, NULL, 10));
}

static void leave_a_child(void)
{
    start_last();
    if (fork() == 0)
        pause();
    _Exit(0);
}

static void fail_after_finalize(void)
{
    start();
    MPI_Finalize();
    if (rank == 0) {
        sleep(1);
        say("results");
    }
    exit(rank == 1 ? 5 : 0);
}

/* No exit handler runs, and rank 0 outlasts the others. */
static void vanish(void)
{
    start();
    MPI_Finalize();
    if (rank == 0) {
        MPI_Session session;
        int error = MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
        if (!error)
            MPI_Session_finalize(&session);
        execl("/bin/sh", "sh", "-c", "sleep 0.1; echo $0", error ? "refused" : "again", NULL);
    }
    _Exit(rank == 0);
}

static void late_session(void)
{
    MPI_Session session;
    start();
    MPI_Finalize();
    CHECK_EQUAL(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session), MPI_SUCCESS);
    exit(MPI_Session_finalize(&session));
}

static void run_hello(void)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        execl(program, program, "hello", (char *)NULL);
        _Exit(1);
    }
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

static void parent(void)
{
    start();
    run_hello();
    MPI_Finalize();
    run_hello();
    exit(0);
}

static void lines(void)
{
    char fill[100];
    start();
    memset(fill, 'a' + rank, sizeof fill);
    for (int i = 0; i < 20000; i++)
        printf("%d %d %.*s\n", rank, i, 1 + i % 100, fill);
}

/* Leaves every flush to stdio. */
static void greet(void)
{
    char name[64];
    start();
    if (rank != 0)
        return;
    puts("ready");
    CHECK(read(STDIN_FILENO, name, sizeof name) > 0);
    printf("hello %.3s\n", name);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } roles[] = {
        {"hello", hello},
        {"attributes", attributes},
        {"stuck", stuck},
        {"crash", crash},
        {"abort", abort_last},
        {"abort-all", abort_all},
        {"abort-early", abort_early},
        {"abort-while-reading", abort_while_reading},
        {"leave", leave},
        {"leave-a-child", leave_a_child},
        {"fail-after-finalize", fail_after_finalize},
        {"vanish", vanish},
        {"late-session", late_session},
        {"parent", parent},
        {"lines", lines},
        {"greet", greet},
    };
    CHECK(argc > 1);
    program = argv[0];
    argument = argv[2];
    for (size_t i = 0; i < sizeof roles / sizeof *roles; i++) {
        if (strcmp(argv[1], roles[i].name) == 0) {
            roles[i].play();
            return MPI_Finalize();
        }
    }
    CHECK(!"the role is known");
}
