/* planted [-b] [-f] STEPS MICROSECONDS PATTERN...: delays whose cost is known, on four ranks.

   Sleeps stand for work, in units of MICROSECONDS. The routine named like the pattern, with _delay,
   is the cause. With -b its work is shared out evenly, and with -f it is twice as fast. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <omp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    RANKS = 4,
    MANY = 40,
    LARGE = 1 << 16
};

static int rank, step, unit;
static bool is_balanced, is_faster;
static char out[LARGE], in[2][LARGE];
static MPI_Win window;

/* Makes MPICH sleep as it waits, so that four ranks need no four cores. */
unsigned ucp_worker_progress(void *worker)
{
    static unsigned (*real)(void *);
    static unsigned idle;
    if (!real)
        real = (unsigned (*)(void *))dlsym(RTLD_NEXT, "ucp_worker_progress");
    unsigned events = real(worker);
    if (!events && ++idle % 8 == 0)
        usleep(30);
    return events;
}

#define SLEEP(units) usleep((unsigned)((units)*unit))

/* One unit for each, and four more for the one in `among` that is slow. */
#define DELAY(name)                                                                 \
    static void name(bool is_slow, int among)                                       \
    {                                                                               \
        SLEEP((1 + (is_balanced ? 4.0 / among : 4.0 * is_slow)) / (1 + is_faster)); \
    }

/* clang-format off */
DELAY(fixed_delay) DELAY(moving_delay) DELAY(chain_delay) DELAY(overlap_delay) DELAY(first_delay)
DELAY(second_delay) DELAY(ring_delay) DELAY(receiver_delay) DELAY(root_delay) DELAY(nonblocking_delay)
DELAY(fence_delay) DELAY(epoch_delay) DELAY(hybrid_delay) DELAY(poll_delay)
DELAY(interior_delay) DELAY(busy_delay) DELAY(passive_delay)
    /* clang-format on */

    static void even_work(double units)
{
    SLEEP(units);
}

static void lone_delay(void)
{
    SLEEP((is_balanced ? 1.0 : RANKS) / (1 + is_faster));
}

static void harmless_work(double units)
{
    SLEEP(units);
}

static void guarded_work(void)
{
    SLEEP(2);
}

static void reduce(void)
{
    double one = 1, sum;
    MPI_Allreduce(&one, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD); /* the line of the wait */
}

static void post_halo(MPI_Request requests[4])
{
    for (int side = 0; side < 2; side++) {
        int other = (rank + (side ? 1 : RANKS - 1)) % RANKS;
        MPI_Irecv(in[side], 8, MPI_BYTE, other, side, MPI_COMM_WORLD, &requests[side]);
        MPI_Isend(out, 8, MPI_BYTE, other, !side, MPI_COMM_WORLD, &requests[2 + side]);
    }
}

static void balanced(void)
{
    even_work(5);
    reduce();
}

/* What the late rank does while the others wait is not the cause. */
static void fixed(void)
{
    fixed_delay(rank == 2, RANKS);
    even_work(4);
    reduce();
}

static void moving(void)
{
    moving_delay(rank == step % RANKS, RANKS);
    even_work(1);
    reduce();
}

/* The ranks take turns, and the others do not even call the routine. */
static void lone(void)
{
    if (is_balanced || rank == step % RANKS)
        lone_delay();
    reduce();
}

static void chain(void)
{
    chain_delay(rank == 0, RANKS);
    if (rank)
        MPI_Recv(in, 8, MPI_BYTE, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank < RANKS - 1)
        MPI_Send(out, 8, MPI_BYTE, rank + 1, 0, MPI_COMM_WORLD);
    even_work(1);
    reduce();
}

/* Rank 3's extra work fills time in which it would wait anyway. */
static void overlap(void)
{
    MPI_Request requests[4];
    overlap_delay(rank == 0, RANKS);
    post_halo(requests);
    harmless_work(rank == 3 ? 3 : 0);
    MPI_Waitall(4, requests, (MPI_Status[4]){0});
    reduce();
}

/* The neighbours hide half of the delay behind their own work, and then wait for the same work. */
static void interior(void)
{
    MPI_Request requests[4];
    interior_delay(rank == 2, RANKS);
    post_halo(requests);
    even_work(2);
    MPI_Waitall(4, requests, (MPI_Status[4]){0});
    reduce();
}

static void two(void)
{
    first_delay(rank == 0, RANKS);
    MPI_Barrier(MPI_COMM_WORLD);
    second_delay(rank == 3, RANKS);
    reduce();
}

/* No collective: the delay spreads from neighbour to neighbour. */
static void ring(void)
{
    MPI_Request requests[4];
    ring_delay(rank == 1, RANKS);
    even_work(1);
    post_halo(requests);
    MPI_Waitall(4, requests, (MPI_Status[4]){0});
}

/* Too many calls for a default run to log them all. */
static void busy(void)
{
    MPI_Request requests[2 * MANY];
    busy_delay(rank == step % RANKS, RANKS);
    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(&in[0][i], 1, MPI_BYTE, (rank + 1) % RANKS, i, MPI_COMM_WORLD, &requests[i]);
        MPI_Isend(out, 1, MPI_BYTE, (rank + RANKS - 1) % RANKS, i, MPI_COMM_WORLD,
                  &requests[MANY + i]);
    }
    MPI_Waitall(2 * MANY, requests, (MPI_Status[2 * MANY]){0});
    reduce();
}

static void receiver(void)
{
    receiver_delay(rank == 1, RANKS);
    for (int other = 0; rank == 1 && other < RANKS - 1; other++)
        MPI_Recv(in, LARGE, MPI_BYTE, MPI_ANY_SOURCE, step, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank != 1)
        MPI_Ssend(out, LARGE, MPI_BYTE, 1, step, MPI_COMM_WORLD);
}

static void root(void)
{
    root_delay(rank == 3, RANKS);
    MPI_Bcast(in, 8, MPI_BYTE, 3, MPI_COMM_WORLD);
    even_work(1);
    MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 3, MPI_COMM_WORLD);
}

static void nonblocking(void)
{
    MPI_Request request;
    nonblocking_delay(rank == 2, RANKS);
    MPI_Iallreduce(out, in, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void poll(void)
{
    poll_delay(rank == 0, RANKS);
    for (int other = 1; !rank && other < RANKS; other++)
        MPI_Send(out, 8, MPI_BYTE, other, 0, MPI_COMM_WORLD);
    for (int has_come = !rank; !has_come;)
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &has_come, MPI_STATUS_IGNORE);
    if (rank)
        MPI_Recv(in, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void fence(void)
{
    fence_delay(rank == 1, RANKS);
    MPI_Put(out, 8, MPI_BYTE, (rank + 1) % RANKS, 0, 8, MPI_BYTE, window);
    MPI_Win_fence(0, window);
}

/* Rank 2 puts to all the others. */
static void epoch(void)
{
    MPI_Group world, partners;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    (rank == 2 ? MPI_Group_excl : MPI_Group_incl)(world, 1, (int[]){2}, &partners);
    epoch_delay(rank == 2, RANKS);
    (rank == 2 ? MPI_Win_start : MPI_Win_post)(partners, 0, window);
    (rank == 2 ? MPI_Win_complete : MPI_Win_wait)(window);
    MPI_Group_free(&partners);
    MPI_Group_free(&world);
}

/* Rank 3 has the lock first, and is slow to give it up. */
static void passive(void)
{
    if (rank == 3) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 3, 0, window);
        MPI_Win_flush(3, window);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    passive_delay(rank == 3, RANKS);
    if (rank != 3) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 3, 0, window);
        MPI_Put(out, 8, MPI_BYTE, 3, 0, 8, MPI_BYTE, window);
    }
    MPI_Win_unlock(3, window);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void hybrid(void)
{
#pragma omp parallel num_threads(2)
    hybrid_delay(rank == 1 && omp_get_thread_num() == 1, 2 * RANKS);
    reduce();
}

static void critical(void)
{
#pragma omp parallel num_threads(2)
    {
        even_work(1);
#pragma omp critical
        guarded_work();
    }
}

static void lock(void)
{
    omp_lock_t guard;
    omp_init_lock(&guard);
#pragma omp parallel num_threads(2)
    {
        even_work(1);
        omp_set_lock(&guard);
        guarded_work();
        omp_unset_lock(&guard);
#pragma omp barrier
        even_work(1);
    }
    omp_destroy_lock(&guard);
}

#define PATTERN(name) \
    {                 \
#name, name   \
    }

static const struct {
    const char *name;
    void (*take_step)(void);
} patterns[] = {PATTERN(balanced),    PATTERN(fixed),    PATTERN(moving),   PATTERN(chain),
                PATTERN(overlap),     PATTERN(interior), PATTERN(two),      PATTERN(ring),
                PATTERN(busy),        PATTERN(passive),  PATTERN(receiver), PATTERN(root),
                PATTERN(nonblocking), PATTERN(poll),     PATTERN(fence),    PATTERN(epoch),
                PATTERN(hybrid),      PATTERN(critical), PATTERN(lock),     PATTERN(lone)};

int main(int argc, char **argv)
{
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &(int){0});
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    prctl(PR_SET_TIMERSLACK, 1);
    for (int option; (option = getopt(argc, argv, "bf")) != -1;)
        *(option == 'b' ? &is_balanced : &is_faster) = true;
    int steps = atoi(argv[optind]);
    unit = atoi(argv[optind + 1]);
    MPI_Win_create(in, sizeof in, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    for (char **name = argv + optind + 2; *name; name++) {
        MPI_Win_fence(0, window);
        for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
            for (step = 0; step < steps && !strcmp(*name, patterns[i].name); step++)
                patterns[i].take_step();
    }
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
