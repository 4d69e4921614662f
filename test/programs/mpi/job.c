/* A job that lives and ends as its argument says. The last rank is the odd one. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 3,
    MESSAGES = 200
};

static int rank, ranks;
static volatile int sink;

static void work(void)
{
    for (int i = 0; i < 100; i++)
        sink += i;
}

static void only_on_the_last_rank(void)
{
    work();
}

static void after_finalize(void)
{
    work();
}

static int without_mpi(void)
{
    return sink = 0;
}

static void uneven(void)
{
    for (int step = 0; step < 4; step++) {
        if (rank == ranks - 1)
            usleep(100000);
        MPI_Allreduce(MPI_IN_PLACE, &(double){1}, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
}

static void *exchange(void *tag)
{
    for (int i = 0; i < MESSAGES; i++) {
        MPI_Request requests[2];
        long sent[3] = {0}, got[3];
        MPI_Irecv(got, 3, MPI_LONG, rank, *(int *)tag, MPI_COMM_WORLD, requests);
        MPI_Isend(sent, *(int *)tag, MPI_LONG, rank, *(int *)tag, MPI_COMM_WORLD, requests + 1);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return NULL;
}

static void on_threads(void)
{
    pthread_t threads[THREADS];
    int tags[THREADS] = {1, 2, 3};
    for (int i = 0; i < THREADS; i++)
        pthread_create(threads + i, NULL, exchange, tags + i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

/* 1,024 call paths, which make a record outgrow its slot. */
#define FORK(name, callee)        \
    static void name##_left(void) \
    {                             \
        callee();                 \
    }                             \
    static void name(void)        \
    {                             \
        name##_left();            \
        callee();                 \
    }
#define THREE_FORKS(name, callee) \
    FORK(name##_3, callee) FORK(name##_2, name##_3) FORK(name, name##_2)

THREE_FORKS(low, work)
THREE_FORKS(middle, low)
THREE_FORKS(high, middle)
FORK(many_paths, high)

static int say_goodbye(MPI_Comm self, int key, void *value, void *extra)
{
    (void)self, (void)value, (void)extra;
    return MPI_Send(&key, 1, MPI_INT, ranks - 1, 0, MPI_COMM_WORLD);
}

static void leave_by_callback(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    if (!rank)
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    else if (rank == ranks - 1)
        MPI_Recv(&key, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void end_badly(const char *how)
{
    if (!strcmp(how, "abort"))
        MPI_Abort(MPI_COMM_WORLD, 7);
    else if (!strcmp(how, "exit"))
        exit(5);
    else if (!strcmp(how, "crash"))
        raise(SIGSEGV);
    else if (!strcmp(how, "error"))
        MPI_Send(&rank, 1, MPI_INT, ranks, 0, MPI_COMM_WORLD);
    else if (!strcmp(how, "kill") && !system(getenv("BEFORE_KILL"))) // NOLINT(cert-env33-c)
        raise(SIGKILL);
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    int provided, got;
    if (!strcmp(how, "late") && system(getenv("BEFORE_INIT"))) // NOLINT(cert-env33-c)
        return 1;
    if (!strcmp(how, "serial") || (!strcmp(how, "fork") && !fork()))
        return without_mpi();
    wait(NULL);
    MPI_Init_thread(&argc, &argv, strcmp(how, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE,
                    &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = 0; i <= rank; i++)
        work();
    MPI_Sendrecv(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, &got, 1, MPI_INT, MPI_ANY_SOURCE, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(how, "uneven"))
        uneven();
    else if (!strcmp(how, "threads"))
        on_threads();
    else if (!strcmp(how, "callback"))
        leave_by_callback();
    else if (!strcmp(how, "full") && !rank)
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, 100});
    if (rank == ranks - 1) {
        only_on_the_last_rank();
        end_badly(how);
    }
    MPI_Finalize();
    after_finalize();
    if (!strcmp(how, "helper") && rank == 1 && system("./app serial")) // NOLINT(cert-env33-c)
        return 1;
    if (!strcmp(how, "grow"))
        many_paths();
    if (!rank)
        printf("%d of %d\n", got, ranks);
    return 0;
}
