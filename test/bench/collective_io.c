/* Writes and reads a 3-D array of doubles that is cut into blocks along its fastest dimensions.
 * Usage: collective_io FILE EDGE REPEATS. Prints the median milliseconds of each operation. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_REPEATS = 99 };
enum operation { CREATE, OVERWRITE, READ, OPERATIONS };

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double run(enum operation operation, MPI_File fh, double *data, int count)
{
    if (operation == CREATE)
        MPI_File_set_size(fh, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    double time = MPI_Wtime();
    if (operation == READ)
        MPI_File_read_at_all(fh, 0, data, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    else
        MPI_File_write_at_all(fh, 0, data, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Wtime() - time;
}

int main(int argc, char **argv)
{
    int rank, size, grid[3] = {0};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int edge = argc == 4 ? (int)strtol(argv[2], NULL, 10) : 0;
    int repeats = argc == 4 ? (int)strtol(argv[3], NULL, 10) : 0;
    if (edge < size || edge > 1024 || repeats < 1 || repeats > MOST_REPEATS) {
        fprintf(stderr, "usage: collective_io FILE EDGE REPEATS\n");
        return MPI_Abort(MPI_COMM_WORLD, 2);
    }

    MPI_Dims_create(size, 3, grid);
    int sizes[3], parts[3], starts[3];
    for (int i = 0, left = rank; i < 3; left /= grid[i++]) {
        parts[i] = edge / grid[i];
        sizes[i] = parts[i] * grid[i];
        starts[i] = parts[i] * (left % grid[i]);
    }
    MPI_Datatype block;
    MPI_Type_create_subarray(3, sizes, parts, starts, MPI_ORDER_FORTRAN, MPI_DOUBLE, &block);
    MPI_Type_commit(&block);
    int count = parts[0] * parts[1] * parts[2];
    double *data = malloc((size_t)count * sizeof *data);
    if (!data)
        return MPI_Abort(MPI_COMM_WORLD, 1);

    MPI_File fh;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, argv[1],
                  MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &fh);
    MPI_File_set_view(fh, 0, MPI_DOUBLE, block, "native", MPI_INFO_NULL);
    double times[OPERATIONS][MOST_REPEATS];
    for (int repeat = 0; repeat < repeats; repeat++) {
        for (enum operation operation = CREATE; operation < OPERATIONS; operation++) {
            for (int i = 0; i < count; i++)
                data[i] = operation == READ ? -1 : (double)i * size + rank + operation;
            times[operation][repeat] = run(operation, fh, data, count);
        }
        for (int i = 0; i < count; i++)
            if (data[i] != (double)i * size + rank + OVERWRITE)
                MPI_Abort(MPI_COMM_WORLD, 1);
    }
    MPI_File_close(&fh);

    const char *names[] = {"create", "overwrite", "read"};
    for (int i = 0; i < OPERATIONS && rank == 0; i++) {
        qsort(times[i], (size_t)repeats, sizeof **times, compare);
        printf("%s %.2f%c", names[i], 1e3 * times[i][repeats / 2], i == READ ? '\n' : ' ');
    }
    free(data);
    MPI_Type_free(&block);
    return MPI_Finalize();
}
