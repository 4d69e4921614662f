/* Events, handles, parameters, facts and pauses, from four threads. Valid C89. */
#define _POSIX_C_SOURCE 200809L
#include <prof.h>
#include <pthread.h>
#include <stdio.h>

static prof_handle shared_timer, shared_event;

static void *work(void *unused)
{
    int i;
    for (i = 1; i <= 100000; i++) {
        prof_timer_start(shared_timer);
        prof_start("inner");
        prof_event_record(shared_event, i);
        prof_stop("inner");
        prof_timer_stop(shared_timer);
    }
    return unused;
}

static void note(double value)
{
    prof_context_event("size", value);
}

static void multiply(long n)
{
    prof_param("n", n);
    note(1);
}

int main(void)
{
    static const double values[] = {2, 4, 4, 4, 5, 5, 7, 9};
    pthread_t threads[4];
    char name[32];
    int i;
    for (i = 0; i < 8; i++) {
        prof_event("plain", values[i]);
        prof_event("offset", 1e12 + values[i]);
        prof_event("negative", -values[i]);
    }
    note(10);
    prof_start("outer");
    note(30);
    prof_stop("outer");

    for (i = 0; i < 6; i++) {
        sprintf(name, "buffer %d", i % 2);
        prof_start(name);
        prof_stop(name);
        multiply(i % 3 ? 64 : 8);
    }
    for (i = 0; i < 5000; i++) {
        prof_start("split");
        prof_param("i", i);
        prof_stop("split");
    }

    shared_timer = prof_timer_create("shared");
    shared_event = prof_event_create("count");
    for (i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, work, NULL);
    for (i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);

    prof_metadata("mesh", "coarse");
    prof_metadata("mesh", "fine");
    prof_pause();
    prof_start("paused");
    prof_event("plain", 1000);
    prof_stop("paused");
    prof_resume();
    puts("done");
    return 0;
}
