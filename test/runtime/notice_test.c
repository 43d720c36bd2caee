/* A line that every rank's library sends is printed once, and each rank is counted.
 * test: engine */
#include <unistd.h>

#include "base/error.h"
#include "check.h"
#include "runtime/client/client.h"

/* Gives the number of lines, and of the ranks that they stand for. */
static void launch(const char *options, int *lines, long *ranks)
{
    char own[1024] = "", line[256];
    CHECK(readlink("/proc/self/exe", own, sizeof own - 1) > 0);
    setenv("NOTICE_PROGRAM", own, 1);
    snprintf(line, sizeof line, "mpirun -n 5 %s \"$NOTICE_PROGRAM\" rank 2>&1", options);
    FILE *job = popen(line, "r"); /* NOLINT(cert-env33-c): the command is fixed */
    CHECK(job);
    for (*ranks = *lines = 0; fgets(line, sizeof line, job); ++*lines) {
        CHECK_CONTAINS(line, "] the same\n");
        const char *more = strstr(line, " and ");
        if (strchr(line, ':'))
            *ranks += 1 + (more ? strtol(more + strlen(" and "), NULL, 10) : 0);
        else
            *ranks += strtol(line + 1, NULL, 10);
    }
    CHECK_EQUAL(pclose(job), 0);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        CHECK_EQUAL(plait_client_start(), PLAIT_OK);
        if (argv[1][0] == 'l' && plait_client_job()->self.name.rank == 4)
            sleep(1);
        plait_client_notice("the same");
        plait_client_finish();
        return 0;
    }
    int lines;
    long ranks;
    launch("", &lines, &ranks);
    CHECK(lines <= 2);
    CHECK_EQUAL(ranks, 5);
    launch("sh -c '\"$0\" late'", &lines, &ranks);
    CHECK(lines <= 2);
    CHECK_EQUAL(ranks, 5);
    launch("--mca orte_base_help_aggregate 0", &lines, &ranks);
    CHECK_EQUAL(lines, 5);
    return 0;
}
