/* Probed helpers start and stop a timer. It sleeps for 40 ms inside its later calls, and for 40 ms
   outside; before that, the helpers become hot. */
#include <prof.h>
#include <unistd.h>

static void (*volatile start)(const char *) = prof_start;
static void (*volatile stop)(const char *) = prof_stop;

static void begin(void)
{
    start("carried");
}

static void end(void)
{
    stop("carried");
}

static void split(long n)
{
    prof_param("n", n);
    if (n)
        usleep(20000);
}

int main(void)
{
    for (int i = 0; i < 100002; i++) {
        begin();
        if (i >= 100000)
            usleep(20000);
        end();
        split(i >= 100000);
    }
}
