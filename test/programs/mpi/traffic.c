/* Every kind of communication, on four ranks, with sizes that can be worked out by hand. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define WORLD MPI_COMM_WORLD

static int rank, next, previous, out[4096], in[4096];

/* 40 bytes to the next rank, into a larger buffer. */
static void blocking(void)
{
    MPI_Sendrecv(out, 10, MPI_INT, next, 1, in, 999, MPI_INT, MPI_ANY_SOURCE, 1, WORLD,
                 MPI_STATUS_IGNORE);
}

static void nobody(void)
{
    MPI_Request requests[2];
    MPI_Send(out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(out, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, requests);
    MPI_Irecv(in, 10, MPI_INT, MPI_PROC_NULL, 0, WORLD, requests + 1);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Irecv(in, 10, MPI_INT, MPI_ANY_SOURCE, 77, WORLD, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
}

/* For each way to complete, 50 messages to the next rank, of 1 to 50 ints: 5,100 bytes. */
static void completing(int way)
{
    MPI_Request requests[100];
    int indices[100], done = 0, flag, count;
    for (int i = 0; i < 50; i++)
        MPI_Irecv(in + 64 * i, 64, MPI_INT, MPI_ANY_SOURCE, 100 * (way + 1) + i, WORLD,
                  requests + i);
    for (int i = 0; i < 50; i++)
        MPI_Isend(out, i + 1, MPI_INT, next, 100 * (way + 1) + i, WORLD, requests + 50 + i);
    for (; done < 100; done += count) {
        count = 1;
        if (way == 0)
            MPI_Wait(requests + done, MPI_STATUS_IGNORE);
        else if (way == 1)
            MPI_Waitany(100, requests, indices, MPI_STATUS_IGNORE);
        else if (way == 2)
            MPI_Waitsome(100, requests, &count, indices, MPI_STATUSES_IGNORE);
        else if (way == 3)
            MPI_Test(requests + done, &count, MPI_STATUS_IGNORE);
        else if (way == 4)
            MPI_Testany(100, requests, indices, &count, MPI_STATUS_IGNORE);
        else if (way == 5)
            MPI_Testsome(100, requests, &count, indices, MPI_STATUSES_IGNORE);
        else if (MPI_Testall(100, requests, &flag, MPI_STATUSES_IGNORE) == MPI_SUCCESS)
            count = flag ? 100 : 0;
    }
}

/* 3 x 28 bytes to the previous rank. */
static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Recv_init(in, 100, MPI_INT, next, 2, WORLD, requests);
    MPI_Send_init(out, 7, MPI_INT, previous, 2, WORLD, requests + 1);
    for (int i = 0; i < 3; i++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Request_free(requests);
    MPI_Request_free(requests + 1);
}

/* 48, then 96 bytes to the next rank, by two types that may share a handle. */
static void derived(void)
{
    for (int length = 2; length <= 4; length += 2) {
        MPI_Datatype type;
        MPI_Request request;
        MPI_Message message;
        MPI_Type_vector(3, length, 10, MPI_INT, &type);
        MPI_Type_commit(&type);
        MPI_Isend(out, 2, type, next, 3, WORLD, &request);
        MPI_Mprobe(previous, 3, WORLD, &message, MPI_STATUS_IGNORE);
        MPI_Mrecv(in, 5, type, &message, MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
    }
}

/* 1,000 bytes to the rank two away; then, with a handle that may be the same, 2,000 to rank ^ 1. */
static void split(void)
{
    for (int round = 1; round <= 2; round++) {
        MPI_Comm pair;
        int own;
        MPI_Comm_split(WORLD, round == 1 ? rank % 2 : rank / 2, -rank, &pair);
        MPI_Comm_rank(pair, &own);
        MPI_Sendrecv_replace(in, 250 * round, MPI_INT, !own, 4, !own, 4, pair, MPI_STATUS_IGNORE);
        MPI_Comm_free(&pair);
    }
}

/* Between rank 0 and the rest: 400 bytes to rank 3, and collectives. */
static void between_groups(void)
{
    MPI_Comm local, across;
    MPI_Comm_split(WORLD, rank > 0, rank, &local);
    MPI_Intercomm_create(local, 0, WORLD, rank ? 0 : 1, 5, &across);
    if (rank == 0)
        MPI_Send(out, 100, MPI_INT, 2, 6, across);
    if (rank == 3)
        MPI_Recv(in, 100, MPI_INT, 0, 6, across, MPI_STATUS_IGNORE);
    MPI_Bcast(in, 5, MPI_INT, rank == 0 ? 1 : rank == 2 ? MPI_ROOT : MPI_PROC_NULL, across);
    MPI_Gather(out, 2, MPI_INT, in, 2, MPI_INT, rank ? 0 : MPI_ROOT, across);
    MPI_Alltoall(out, 1, MPI_INT, in, 1, MPI_INT, across);
    MPI_Comm_free(&across);
    MPI_Comm_free(&local);
}

/* What a rank need not give is left invalid. */
static void collectives(void)
{
    int counts[4] = {1, 2, 3, 4}, places[4] = {0, 40, 80, 120}, mutual[4], is_root = rank == 1;
    MPI_Datatype none = MPI_DATATYPE_NULL, types[4] = {MPI_INT, MPI_INT, MPI_INT, MPI_INT};
    MPI_Request request;
    for (int i = 0; i < 4; i++)
        mutual[i] = rank + i;
    MPI_Bcast(in, 3, MPI_DOUBLE, 1, WORLD);
    MPI_Reduce(is_root ? MPI_IN_PLACE : out, in, 5, MPI_INT, MPI_SUM, 1, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in, 6, MPI_INT, MPI_SUM, WORLD);
    MPI_Iallreduce(out, in, 7, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Exscan(out, in, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter(out, in, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(out, in, 3, MPI_INT, MPI_SUM, WORLD);
    MPI_Gather(is_root ? MPI_IN_PLACE : out, is_root ? 99 : 8, is_root ? none : MPI_INT, in,
               is_root ? 8 : 99, is_root ? MPI_INT : none, 1, WORLD);
    MPI_Gatherv(out, rank + 1, MPI_INT, in, is_root ? counts : NULL, is_root ? places : NULL,
                is_root ? MPI_INT : none, 1, WORLD);
    MPI_Scatterv(out, is_root ? counts : NULL, is_root ? places : NULL, is_root ? MPI_INT : none,
                 is_root ? MPI_IN_PLACE : in, is_root ? 99 : rank + 1, is_root ? none : MPI_INT, 1,
                 WORLD);
    MPI_Allgather(MPI_IN_PLACE, 99, none, in, 9, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, none, in, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, WORLD);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, none, in, mutual, places, MPI_INT, WORLD);
    MPI_Alltoallw(out, mutual, places, types, in, mutual, places, types, WORLD);
}

/* A line of four has six links, of 20 bytes each. */
static void neighbours(void)
{
    MPI_Comm line;
    MPI_Cart_create(WORLD, 1, (int[]){4}, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoall(out, 5, MPI_INT, in, 5, MPI_INT, line);
    MPI_Comm_free(&line);
}

/* In a window whose ranks are reversed: 3 puts 64 bytes at 0 and adds 4, and 1 gets 32 from 2. */
static void one_sided(void)
{
    MPI_Comm reversed;
    MPI_Win window;
    int *memory;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    MPI_Win_allocate(400, sizeof(int), MPI_INFO_NULL, reversed, &memory, &window);
    MPI_Win_fence(0, window);
    MPI_Put(out, 16, MPI_INT, rank == 3 ? 3 : MPI_PROC_NULL, 0, 16, MPI_INT, window);
    if (rank == 3)
        MPI_Fetch_and_op(out, in, MPI_INT, 3, 50, MPI_SUM, window);
    if (rank == 1)
        MPI_Get(in, 8, MPI_INT, 1, 0, 8, MPI_INT, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Comm_free(&reversed);
}

/* Each rank writes 400 and 40 bytes, and asks for 4,000 of which the file has 160. */
static void files(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE,
                  MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 400L * rank, out, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 1600 + 40L * rank, out, 10, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
    MPI_File_read_at(file, 1600, in, 1000, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void failing(void)
{
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, WORLD) == MPI_SUCCESS ||
        MPI_Send(out, 1, MPI_INT, 44, 0, WORLD) == MPI_SUCCESS)
        abort();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    next = (rank + 1) % 4;
    previous = (rank + 3) % 4;
    blocking();
    nobody();
    for (int way = 0; way < 7; way++)
        completing(way);
    persistent();
    derived();
    split();
    between_groups();
    collectives();
    neighbours();
    one_sided();
    files();
    failing();
    MPI_Finalize();
    return 0;
}
