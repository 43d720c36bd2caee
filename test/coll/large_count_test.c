/* test: ranks=2 timeout=120 flags=-D_GNU_SOURCE
 * Counts and displacements past 2^31, in little memory. */
#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include "../check.h"

#define PIECE (INT64_C(1) << 22)
#define HEAD (INT64_C(1) << 31)
#define COUNT (HEAD + PIECE)

/* COUNT bytes, of which the first HEAD are one piece over and over. The last piece is its own. */
static unsigned char *map_buffer(void)
{
    unsigned char *buffer = mmap(NULL, COUNT, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    int file = memfd_create("piece", 0);
    CHECK(buffer != MAP_FAILED && file >= 0 && ftruncate(file, PIECE) == 0);
    for (int64_t at = 0; at < HEAD; at += PIECE)
        CHECK(mmap(buffer + at, PIECE, PROT_READ | PROT_WRITE,
                   MAP_SHARED | MAP_FIXED | MAP_POPULATE, file, 0) != MAP_FAILED);
    close(file);
    return buffer;
}

static void expect(const unsigned char *buffer, int head, int tail)
{
    CHECK(buffer[0] == head && buffer[HEAD - 1] == head);
    CHECK(buffer[HEAD] == tail && buffer[COUNT - 1] == tail);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    unsigned char *in = map_buffer(), *out = map_buffer();
    memset(in, 1 + rank, PIECE);
    memset(in + HEAD, 10 + rank, PIECE);

    MPI_Allreduce_c(in, out, COUNT, MPI_UNSIGNED_CHAR, MPI_SUM, MPI_COMM_WORLD);
    expect(out, 3, 21);
    MPI_Bcast_c(in, COUNT, MPI_BYTE, 1, MPI_COMM_WORLD);
    expect(in, 2, 11);

    unsigned char own = 50 + rank;
    MPI_Allgatherv_c(&own, 1, MPI_BYTE, out, (MPI_Count[]){1, 1}, (MPI_Aint[]){COUNT - 1, HEAD},
                     MPI_BYTE, MPI_COMM_WORLD);
    CHECK(out[COUNT - 1] == 50 && out[HEAD] == 51);
    MPI_Finalize();
    return 0;
}
