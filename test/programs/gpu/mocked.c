/* A CUDA program for the mock. Its argument chooses what it does. */
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef WITH_PAUSE
#include <prof.h>
#endif
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "mock.h"

#define STENCIL "_ZN4heat7stencilIdEEvPT_i"

static void step(void)
{
    mock_launch(STENCIL, 7, 100);
}

/* Twins, whose stacks differ only in a return address. */
static void predict(void)
{
    step();
}

static void correct(void)
{
    step();
}

static void *helper(void *unused)
{
    for (int i = 0; i < 3000; i++)
        mock_driver_launch("sgemm", 13, 20);
    return unused;
}

static void solve(void)
{
    mock_allocate(4000);
    mock_allocate(5000);
    mock_release(4000);
    mock_allocate(1000);
    mock_copy('h', 3000000, 300);
    mock_memset(777);
    pthread_t thread;
    pthread_create(&thread, NULL, helper, NULL);
    for (int i = 0; i < 1000; i++) {
        predict();
        predict();
        correct();
    }
    pthread_join(thread, NULL);
    nvtxRangePushA("graph");
    mock_graph_launch("node", 5000, 2);
    nvtxRangePop();
    mock_copy('d', 2000, 10);
    mock_copy('p', 64, 5);
    mock_synchronise();
    if (!fork())
        exit(0);
    wait(NULL);
}

/* As a constructor and a destructor would. */
static void begin_range(const char *name)
{
    nvtxRangePushA(name);
}

static void end_range(void)
{
    nvtxRangePop();
}

static void scoped(void)
{
    for (int i = 0; i < 20000; i++) {
        begin_range("outer");
        begin_range("scope");
        step();
        end_range();
        end_range();
        mock_memset(1);
    }
}

static void annotate(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("lib");
    nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
                                   .message.registered = nvtxDomainRegisterStringA(domain, "work")};
    nvtxRangeId_t started = nvtxRangeStartA("whole");
    printf("%d", nvtxRangePushW(L"\u00e9tape"));
    printf(" %d", nvtxDomainRangePushEx(domain, &event));
    printf(" %d", nvtxRangePushA("inner"));
    nvtxMarkA("here");
    printf(" %d", nvtxRangePop());
    printf(" %d", nvtxDomainRangePop(domain));
    printf(" %d", nvtxRangePop());
    printf(" %d\n", nvtxRangePop());
    nvtxRangeEnd(started);
    nvtxRangeEnd(started);
    mock_release(0);
    scoped();
}

static void misbehave(const char *how)
{
    mock_release(0);
    if (!strcmp(how, "lose")) {
        step();
        mock_unfinished_launch(STENCIL);
        mock_drop(12);
#ifdef WITH_PAUSE
        prof_pause();
        step();
        prof_resume();
#endif
    } else if (!strcmp(how, "die")) {
        step();
        mock_synchronise();
        raise(SIGTERM);
    } else if (!strcmp(how, "quit")) {
        step();
        _exit(0);
    } else if (!strcmp(how, "graphs")) {
        mock_graph_launch("tiny", 400000, 1);
    } else if (!strcmp(how, "gpu-tiny-kernels")) {
        for (int i = 0; i < 400000; i++)
            mock_launch("tiny", 7, 1);
    } else {
        for (int i = 0; i < 4; i++) {
            step();
            if (!strcmp(how, "gpu-copies"))
                mock_copy('h', 1 << 28, 500000);
            if (!strcmp(how, "healthy"))
                mock_launch("long", 7, 5000000);
            usleep(50000);
        }
    }
}

int main(int count, char **arguments)
{
#ifdef WITH_MPI
    MPI_Init(&count, &arguments);
#endif
    if (count == 1)
        solve();
    else if (!strcmp(arguments[1], "annotate"))
        annotate();
    else
        misbehave(arguments[1]);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
