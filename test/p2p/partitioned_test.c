/* test: ranks=1,3
 * Partitioned sends round a ring, with seeded counts, datatypes and orders. */
#include <stdbool.h>

#include "refusal.h"

static int rank, size, next, previous;

static int value(int sender, int round, int64_t index)
{
    return (int)(index * 7) + sender * 1000003 + round;
}

static void await_partition(MPI_Request request, int partition)
{
    for (int flag = 0; !flag;)
        MPI_Parrived(request, partition, &flag);
}

static void mark_all(MPI_Request request, int partitions)
{
    int order[64] = {0}, split = (int)check_below(partitions);
    for (int i = 0; i < partitions; i++) {
        int other = (int)check_below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    if (check_below(3) == 0) {
        MPI_Pready_range(split, partitions - 1, request);
        MPI_Pready_range(0, split - 1, request);
        return;
    }
    MPI_Pready_list(split, order, request);
    for (int i = split; i < partitions; i++)
        MPI_Pready(order[i], request);
}

/* The receiver's items are `width` ints with a gap after each, and need not fit the sender's. */
static void exchange(int sent_parts, int received_parts, int unit, int width)
{
    int total = sent_parts * received_parts * unit * width, per_part = total / received_parts;
    int *out = calloc((size_t)total + 1, sizeof *out),
        *in = calloc(2 * (size_t)total + 1, sizeof *in);
    MPI_Datatype spaced, item;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_contiguous(width, spaced, &item);
    MPI_Type_commit(&item);
    MPI_Request send, recv;
    MPI_Psend_init(out, sent_parts, total / sent_parts, MPI_INT, next, 5, MPI_COMM_WORLD,
                   MPI_INFO_NULL, &send);
    MPI_Precv_init_c(in, received_parts, per_part / width, item, previous, 5, MPI_COMM_WORLD,
                     MPI_INFO_NULL, &recv);
    MPI_Type_free(&item);
    MPI_Type_free(&spaced);
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < total; i++)
            out[i] = value(rank, round, i);
        bool late = check_below(2);
        if (!late)
            MPI_Start(&recv);
        MPI_Start(&send);
        mark_all(send, sent_parts);
        if (late)
            MPI_Start(&recv);
        for (int part = received_parts - 1; part >= 0; part--) {
            await_partition(recv, part);
            for (int64_t i = (int64_t)part * per_part; i < (part + 1LL) * per_part; i++)
                CHECK(in[2 * i] == value(previous, round, i) && in[2 * i + 1] == 0);
        }
        MPI_Status status;
        int count;
        MPI_Wait(&recv, &status);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        MPI_Get_count(&status, MPI_INT, &count);
        CHECK(count == total && status.MPI_SOURCE == previous && status.MPI_TAG == 5);
    }
    MPI_Request_free(&send);
    MPI_Request_free(&recv);
    free(out);
    free(in);
}

/* The sender's items straddle the receiver's, whose partition is whole only with both. */
static void partitions_arrive_one_by_one(void)
{
    int out[6] = {1, 2, 3, 4, 5, 6}, in[6] = {0}, flag;
    MPI_Datatype triple;
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    MPI_Request both[2];
    MPI_Psend_init_c(out, 3, 2, MPI_INT, next, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &both[0]);
    MPI_Precv_init(in, 2, 1, triple, previous, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &both[1]);
    MPI_Startall(2, both);
    MPI_Pready_range(1, 2, both[0]);
    await_partition(both[1], 1);
    CHECK(in[3] == 4 && in[5] == 6);
    MPI_Parrived(both[1], 0, &flag);
    CHECK(!flag);
    MPI_Test(&both[0], &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &flag, MPI_STATUS_IGNORE);
    CHECK(!flag);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pready(0, both[0]);
    MPI_Waitall(2, both, MPI_STATUSES_IGNORE);
    CHECK(memcmp(in, out, sizeof in) == 0);
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
    MPI_Type_free(&triple);
}

/* Not in the order of starting; and a pair that is freed unused still counts. */
static void requests_pair_as_they_were_made(void)
{
    int out[3] = {10, 11, 12}, in[3] = {0};
    MPI_Request sends[3], recvs[3];
    for (int i = 0; i < 3; i++)
        MPI_Precv_init(&in[i], 1, 1, MPI_INT, previous, 1, MPI_COMM_WORLD, MPI_INFO_NULL,
                       &recvs[i]);
    MPI_Request_free(&recvs[0]);
    MPI_Start(&recvs[1]);
    MPI_Start(&recvs[2]);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < 3; i++)
        MPI_Psend_init(&out[i], 1, 1, MPI_INT, next, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &sends[i]);
    MPI_Request_free(&sends[0]);
    for (int i = 2; i > 0; i--) {
        MPI_Start(&sends[i]);
        MPI_Pready(0, sends[i]);
        MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
        MPI_Wait(&recvs[i], MPI_STATUS_IGNORE);
        MPI_Request_free(&sends[i]);
        MPI_Request_free(&recvs[i]);
    }
    CHECK(in[0] == 0 && in[1] == 11 && in[2] == 12);
}

static void faults_are_refused(void)
{
    MPI_Comm self;
    MPI_Comm_dup(MPI_COMM_SELF, &self);
    MPI_Comm_set_errhandler(self, MPI_ERRORS_RETURN);
    int out[4] = {1, 2, 3, 4}, in[4] = {0}, flag;
    MPI_Request send, recv;
    CHECK_REFUSED(MPI_Psend_init(out, -1, 1, MPI_INT, 0, 0, self, MPI_INFO_NULL, &send),
                  MPI_ERR_ARG, "partitions is -1");
    CHECK_REFUSED(
        MPI_Psend_init_c(out, 16, INT64_MAX / 8, MPI_INT, 0, 0, self, MPI_INFO_NULL, &send),
        MPI_ERR_COUNT, "too many");
    CHECK_REFUSED(MPI_Precv_init(in, 1, 1, MPI_INT, MPI_ANY_SOURCE, 0, self, MPI_INFO_NULL, &recv),
                  MPI_ERR_RANK, "MPI_ANY_SOURCE");
    CHECK_REFUSED(MPI_Precv_init(in, 1, 1, MPI_INT, 0, MPI_ANY_TAG, self, MPI_INFO_NULL, &recv),
                  MPI_ERR_TAG, "MPI_ANY_TAG");
    MPI_Psend_init(out, 2, 2, MPI_INT, 0, 0, self, MPI_INFO_NULL, &send);
    MPI_Precv_init(in, 3, 1, MPI_INT, 0, 0, self, MPI_INFO_NULL, &recv);
    CHECK_REFUSED(MPI_Pready(0, send), MPI_ERR_REQUEST, "not active");
    MPI_Parrived(recv, 0, &flag);
    CHECK(flag);
    MPI_Start(&send);
    MPI_Start(&recv);
    CHECK_REFUSED(MPI_Pready(0, recv), MPI_ERR_REQUEST, "it must be a partitioned send");
    CHECK_REFUSED(MPI_Parrived(send, 0, &flag), MPI_ERR_REQUEST, "be a partitioned receive");
    CHECK_REFUSED(MPI_Parrived(recv, 3, &flag), MPI_ERR_ARG, "partition is 3");
    CHECK_REFUSED(MPI_Pready_range(0, 2, send), MPI_ERR_ARG, "partition is 2");
    CHECK_REFUSED(MPI_Pready_list(2, (int[]){1, 1}, send), MPI_ERR_ARG, "already marked");
    CHECK_REFUSED(MPI_Request_free(&send), MPI_ERR_REQUEST, "while it is active");
    CHECK_EQUAL(MPI_Pready_range(0, 1, send), MPI_SUCCESS);
    CHECK_REFUSED(MPI_Wait(&recv, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "16 bytes in all");
    CHECK(in[2] == 3 && in[3] == 0);
    MPI_Wait(&send, MPI_STATUS_IGNORE);
    MPI_Request_free(&send);
    MPI_Request_free(&recv);
    MPI_Comm_free(&self);
}

static void nobody_and_nothing(int peer, int partitions)
{
    int data[2] = {0};
    MPI_Request both[2];
    MPI_Status statuses[2];
    MPI_Psend_init(data, partitions, 1, MPI_INT, peer, 0, MPI_COMM_SELF, MPI_INFO_NULL, &both[0]);
    MPI_Precv_init(data, partitions, 1, MPI_INT, peer, 0, MPI_COMM_SELF, MPI_INFO_NULL, &both[1]);
    MPI_Startall(2, both);
    MPI_Pready_range(0, partitions - 1, both[0]);
    MPI_Waitall(2, both, statuses);
    CHECK_EQUAL(statuses[1].MPI_SOURCE, peer);
    MPI_Request_free(&both[0]);
    MPI_Request_free(&both[1]);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    next = (rank + 1) % size;
    previous = (rank + size - 1) % size;
    check_seed(41);
    for (int i = 0; i < 24; i++) {
        int sent_parts = 1 + (int)check_below(17), received_parts = 1 + (int)check_below(17);
        exchange(sent_parts, received_parts, (int)check_below(5), 1 + i % 3);
    }
    exchange(3, 2, 40000, 1);
    partitions_arrive_one_by_one();
    requests_pair_as_they_were_made();
    faults_are_refused();
    nobody_and_nothing(MPI_PROC_NULL, 2);
    nobody_and_nothing(0, 0);
    return MPI_Finalize();
}
