#include "runtime/mpi/part/sessions.h"

#include <pthread.h>

#include "runtime/mpi/part/job.h"

#ifdef MPI_SESSION_NULL /* Open MPI 5 has sessions, but calls itself MPI 3 */
enum {
    MOST_SESSIONS = 64, /* any one of them will do, so others need not be noted */
    MADE_AT = 2,        /* among the arguments of MPI_Session_init */
};

static MPI_Session sessions[MOST_SESSIONS];
static atomic_int count;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

void profrt_mpi_add_session(const struct mpi_call *call)
{
    pthread_mutex_lock(&changing);
    if (count < MOST_SESSIONS)
        sessions[count++] = HANDLE_IN(call, MADE_AT, 0, MPI_Session, PMPI_Session_f2c);
    pthread_mutex_unlock(&changing);
}

void profrt_mpi_drop_session(const struct mpi_call *call)
{
    pthread_mutex_lock(&changing);
    for (int i = 0; i < count && pointer_at(call, 0); i++)
        if (sessions[i] == HANDLE_IN(call, 0, 0, MPI_Session, PMPI_Session_f2c))
            sessions[i] = sessions[--count];
    pthread_mutex_unlock(&changing);
}

bool profrt_mpi_has_sessions(void)
{
    return count > 0;
}

static void ask_session(MPI_Group *world)
{
    pthread_mutex_lock(&changing);
    if (count)
        PMPI_Group_from_session_pset(sessions[0], "mpi://WORLD", world);
    pthread_mutex_unlock(&changing);
}
#else
void profrt_mpi_add_session(const struct mpi_call *call)
{
    (void)call;
}

void profrt_mpi_drop_session(const struct mpi_call *call)
{
    (void)call;
}

bool profrt_mpi_has_sessions(void)
{
    return false;
}

static void ask_session(MPI_Group *world)
{
    (void)world;
}
#endif

MPI_Group profrt_mpi_world_group(void)
{
    MPI_Group world = MPI_GROUP_EMPTY;
    if (profrt_mpi_job.has_world)
        PMPI_Comm_group(MPI_COMM_WORLD, &world);
    else
        ask_session(&world);
    return world;
}
