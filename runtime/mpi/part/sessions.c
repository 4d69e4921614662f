#include "runtime/mpi/part/sessions.h"

#include <pthread.h>

#include "runtime/mpi/part/state.h"

enum {
    MOST_SESSIONS = 64, /* any one of them will do, so others need not be noted */
    MADE_AT = 2,        /* among the arguments of MPI_Session_init */
};

static mpi_handle sessions[MOST_SESSIONS];
static atomic_int count;
static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;

void profrt_mpi_add_session(const struct mpi_call *call)
{
    pthread_mutex_lock(&changing);
    if (count < MOST_SESSIONS)
        sessions[count++] = handle_in(call, MADE_AT, 0, HANDLE_SESSION);
    pthread_mutex_unlock(&changing);
}

void profrt_mpi_drop_session(const struct mpi_call *call)
{
    pthread_mutex_lock(&changing);
    for (int i = 0; i < count && pointer_at(call, 0); i++)
        if (sessions[i] == handle_in(call, 0, 0, HANDLE_SESSION))
            sessions[i] = sessions[--count];
    pthread_mutex_unlock(&changing);
}

bool profrt_mpi_has_sessions(void)
{
    return count > 0;
}

static void ask_session(mpi_handle *world)
{
    pthread_mutex_lock(&changing);
    if (count)
        mpi.Group_from_session_pset(sessions[0], "mpi://WORLD", world);
    pthread_mutex_unlock(&changing);
}

mpi_handle profrt_mpi_world_group(void)
{
    mpi_handle world = 0;
    if (profrt_mpi_job.has_world)
        mpi.Comm_group(mpi.world, &world);
    else
        ask_session(&world);
    return world;
}
