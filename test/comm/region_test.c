/* Memory shared among the ranks of a host. test: engine ranks=1,4 */
#include <mpi.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "check.h"
#include "comm/comm.h"
#include "comm/region.h"
#include "runtime/client/client.h"

enum { SIZE = (8 << 20) + 3, MOST_RANKS = 4 };

static int64_t bytes_in_use(void)
{
    struct stat file;
    return fstat(plait_client_shared_memory(), &file) == 0 ? file.st_blocks * 512 : 0;
}

static void test_sharing(MPI_Comm host, int64_t size)
{
    int rank, count;
    MPI_Comm_rank(host, &rank);
    MPI_Comm_size(host, &count);
    struct plait_region region = {0};
    if (rank == 0)
        CHECK_EQUAL(plait_region_create(size, &region), 0);
    struct plait_region_token token = region.token;
    MPI_Bcast(&token, sizeof token, MPI_BYTE, 0, host);
    if (rank != 0)
        CHECK_EQUAL(plait_region_attach(token, &region), 0);
    char *bytes = region.base;
    for (int64_t i = rank; i < size; i += 1021 * count) {
        CHECK_EQUAL(bytes[i], 0);
        bytes[i] = (char)(rank + 1);
    }
    MPI_Barrier(host);
    int64_t before = bytes_in_use();

    /* The data outlast their creator's hold. */
    if (rank == 0)
        plait_region_release(&region);
    MPI_Barrier(host);
    for (int64_t i = 0; rank != 0 && i < size; i += 1021 * count)
        CHECK_EQUAL(bytes[i], 1);
    plait_region_release(&region);
    MPI_Barrier(host);
    if (count > 1 && size == SIZE)
        CHECK(bytes_in_use() < before - SIZE / 2);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    int ranks[MOST_RANKS], size;
    int count = plait_region_neighbours(plait_comm_find(PLAIT_COMM_WORLD)->group, ranks);
    MPI_Comm host;
    MPI_Comm_split(MPI_COMM_WORLD, ranks[0], 0, &host);
    MPI_Comm_size(host, &size);
    CHECK_EQUAL(size, count);
    test_sharing(host, SIZE);
    test_sharing(host, 0);

    struct plait_region region;
    CHECK_EQUAL(plait_region_create(INT64_MAX, &region), PLAIT_ERR_NO_MEM);
    CHECK(strstr(plait_error_text(), "9223372036854775807 bytes"));
    CHECK_EQUAL(plait_region_attach((struct plait_region_token){0}, &region), PLAIT_ERR_OTHER);
    MPI_Comm_free(&host);
    return MPI_Finalize();
}
