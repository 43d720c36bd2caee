/* test: ranks=24,70
 * All ranks send to one, which answers each. Each sender's messages keep their order. */
#include "common.h"

enum { MESSAGES = 24, LONGEST = 100000 };

static int size_of(int sender, int index)
{
    static const int sizes[] = {4, 40, 400, 4000, 0, LONGEST, 20000};
    return sizes[(sender + index) % COUNT_OF(sizes)];
}

int main(void)
{
    static unsigned char all[LONGEST + 100 * MESSAGES], data[LONGEST];
    start();
    fill(all, sizeof all, 0);
    if (rank == 0) {
        int *seen = allocate((size_t)size * sizeof *seen);
        for (int i = 0; i < (size - 1) * MESSAGES; i++) {
            MPI_Status status;
            MPI_Recv(data, LONGEST, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &status);
            int sender = status.MPI_SOURCE, index = seen[sender]++, bytes = size_of(sender, index);
            CHECK_STATUS(status, sender, index, bytes);
            CHECK(memcmp(data, all + sender * MESSAGES + index, (size_t)bytes) == 0);
            if (seen[sender] == MESSAGES)
                MPI_Send(&sender, 1, MPI_INT, sender, 0, WORLD);
        }
        free(seen);
    } else {
        for (int i = 0; i < MESSAGES; i++)
            MPI_Send(all + rank * MESSAGES + i, size_of(rank, i), MPI_BYTE, 0, i, WORLD);
        int answer;
        MPI_Recv(&answer, 1, MPI_INT, 0, 0, WORLD, MPI_STATUS_IGNORE);
        CHECK_EQUAL(answer, rank);
    }
    MPI_Finalize();
    return 0;
}
