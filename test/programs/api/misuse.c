/* Stops that do not nest. It sleeps for 200 ms in all. */
#include <math.h>
#include <prof.h>
#include <stdio.h>
#include <unistd.h>

static void (*volatile stop)(const char *) = prof_stop;

static void nap(int milliseconds)
{
    usleep(1000 * milliseconds);
}

static void misspell(void)
{
    prof_start("solve");
    stop("slove");
}

static void stop_from_below(void)
{
    nap(20);
    stop("setup");
    nap(20);
}

static void pass_down(void)
{
    stop_from_below();
    nap(20);
}

static void recur(int depth)
{
    prof_start("deep");
    if (depth)
        recur(depth - 1);
    prof_stop("deep");
}

int main(void)
{
    prof_start("all");
    for (int i = 0; i < 2; i++) {
        prof_start("first");
        nap(10);
        prof_start("second");
        nap(20);
        prof_stop("first");
        nap(30);
        prof_stop("second");

        prof_start("doubled");
        prof_stop("doubled");
        prof_stop("doubled");
    }
    prof_start("outer");
    prof_start("inner");
    stop("iner");
    prof_stop("outer");
    prof_start("setup");
    pass_down();
    nap(20);
    recur(20000);
    prof_event("residual", 1);
    prof_event("residual", NAN);
    prof_start(NULL);
    prof_stop(NULL);
    prof_timer_stop(NULL);
    for (int i = 0; i < 3000000; i++)
        misspell();
    prof_stop("all");
    puts("done");
}
