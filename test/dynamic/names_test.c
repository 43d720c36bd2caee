/* Service names within one job, whose ranks may be on several hosts.
 * test: ranks=0,3 */
#include <unistd.h>

#include "refusal.h"

int main(void)
{
    int rank, size, id = getpid();
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Bcast(&id, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Info none = MPI_INFO_NULL;
    char own[64], next[64], port[MPI_MAX_PORT_NAME], found[MPI_MAX_PORT_NAME];
    snprintf(own, sizeof own, "names/%d \n%d", id, rank);
    snprintf(next, sizeof next, "names/%d \n%d", id, (rank + 1) % size);
    memset(port, 'p', sizeof port - 1);
    port[sizeof port - 1] = 0;

    for (int round = 0; round < 2; round++) {
        CHECK_REFUSED(MPI_Lookup_name(next, none, found), MPI_ERR_NAME, "none of your processes");
        CHECK_REFUSED(MPI_Unpublish_name(own, none, port), MPI_ERR_SERVICE, "not published");
        MPI_Barrier(MPI_COMM_WORLD);
        port[0] = (char)('a' + rank + round);
        CHECK_EQUAL(MPI_Publish_name(own, none, port), MPI_SUCCESS);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK_REFUSED(MPI_Publish_name(next, none, "other"), MPI_ERR_SERVICE, "published already");
        CHECK_REFUSED(MPI_Unpublish_name(next, none, "other"), MPI_ERR_SERVICE, "with that port");
        CHECK_EQUAL(MPI_Lookup_name(next, none, found), MPI_SUCCESS);
        CHECK_EQUAL(found[0], 'a' + (rank + 1) % size + round);
        CHECK_TEXT(found + 1, port + 1);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK_EQUAL(MPI_Unpublish_name(own, none, port), MPI_SUCCESS);
        MPI_Barrier(MPI_COMM_WORLD);
    }

    /* Of those who want one name at once, just one gets it. */
    snprintf(own, sizeof own, "names/%d", id);
    int won = MPI_Publish_name(own, none, port) == MPI_SUCCESS, winners;
    MPI_Allreduce(&won, &winners, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(winners, 1);

    static char endless[3000];
    memset(endless, 's', sizeof endless - 1);
    CHECK_REFUSED(MPI_Publish_name(endless, none, port), MPI_ERR_ARG, "the limit is 2047");
    CHECK_REFUSED(MPI_Publish_name(own, none, endless), MPI_ERR_PORT, "2999 bytes");
    return MPI_Finalize();
}
