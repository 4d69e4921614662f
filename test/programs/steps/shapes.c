/* Time-step loops that are easily mistaken for others: shapes NAME. */
#include <fcntl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define ROUTINE __attribute__((noinline)) void

static volatile double sink;

#define WORKER(name)                              \
    ROUTINE name(long trips)                      \
    {                                             \
        for (long trip = 0; trip < trips; trip++) \
            sink = sink * 0.5 + 1;                \
    }

WORKER(begin)
WORKER(work)
WORKER(finish)
WORKER(cell)
WORKER(note)
WORKER(output)
WORKER(first_phase)
WORKER(second_phase)
WORKER(third_phase)
WORKER(fourth_phase)
WORKER(fifth_phase)

ROUTINE stages(void)
{
    for (int step = 0; step < 40; step++) {
        begin(1000);
        for (int stage = 0; stage < 4; stage++) {
            work(20000);
            finish(5000);
        }
    }
}

ROUTINE iterate(int iterations)
{
    while (iterations--)
        work(5000);
}

ROUTINE solver(void)
{
    for (int step = 0; step < 30; step++) {
        begin(1000);
        iterate(20 + step % 7);
    }
}

ROUTINE run(int steps)
{
    while (steps--) {
        begin(1000);
        work(400000);
    }
}

/* More loops than there is room for, each with a call path of its own. */
#define LOOP(n)                     \
    ROUTINE prepare##n(void)        \
    {                               \
        for (int i = 0; i < 6; i++) \
            work(5000);             \
    }
#define TEN(each, n)                                                                        \
    each(n##0) each(n##1) each(n##2) each(n##3) each(n##4) each(n##5) each(n##6) each(n##7) \
        each(n##8) each(n##9)
#define FORTY(each) TEN(each, 1) TEN(each, 2) TEN(each, 3) TEN(each, 4)
#define CALL(n) prepare##n();

FORTY(LOOP)

ROUTINE crowded(void)
{
    FORTY(CALL)
    run(50);
}

ROUTINE team(void)
{
    for (int step = 0; step < 40; step++) {
#pragma omp parallel num_threads(2)
        work(20000);
    }
}

ROUTINE muted(void)
{
    for (int step = 1; step <= 30; step++) {
        begin(1000);
        for (long i = 0; i < (step == 20 ? 1500000 : 20000); i++)
            cell(30);
    }
}

ROUTINE phases(void)
{
    void (*const each[])(long) = {first_phase, second_phase, third_phase, fourth_phase,
                                  fifth_phase};
    for (int i = 0; i < 5; i++) {
        note(10);
        each[i](1000000);
    }
    note(10);
}

ROUTINE logged(void)
{
    for (int note_number = 0; note_number < 7; note_number++) {
        note(20000);
        for (int i = 0; i < 3 && note_number == 3; i++)
            run(10);
    }
}

/* Many notes around the one call that holds the loop. */
ROUTINE reported(void)
{
    for (int note_number = 0; note_number < 25; note_number++) {
        note(2500);
        if (note_number == 3)
            run(60);
    }
}

/* A timer around each row of a sweep, in the routine that holds the steps. */
ROUTINE timed(void)
{
    for (int step = 0; step < 20; step++) {
        begin(1000);
        for (int row = 0; row < 20; row++) {
            note(1);
            finish(1);
            for (int trip = 0; trip < row % 2 * 30000; trip++)
                sink = sink * 0.5 + 1;
        }
    }
}

/* A collector that runs now and then, among instructions that each have their own rate. */
ROUTINE interpreter(void)
{
    void (*const instructions[])(long) = {first_phase, second_phase, third_phase, fourth_phase,
                                          fifth_phase, work,         finish,      cell,
                                          note,        output};
    for (int i = 0; i < 30000; i++) {
        if (i % 1000 == 0)
            begin(100);
        for (int kind = 0; kind < 10; kind++)
            if (i % 997 < 100 + 37 * kind && i > kind)
                instructions[kind](i == 15000 ? 10000000 : 10);
    }
}

/* It gathers its input, and now and then compresses a block. */
ROUTINE compressor(int input)
{
    char buffer[4096];
    for (int part = 1; part <= 400 && read(input, buffer, sizeof buffer); part++) {
        begin(10000);
        if (part % 100 == 0)
            work(15000000);
    }
}

ROUTINE bursts(void)
{
    for (int i = 0; i < 200; i++) {
        note(1);
        if (i % 50 == 1)
            work(15000000);
    }
}

int main(int argc, char **argv)
{
    const char *shape = argc > 1 ? argv[1] : "";
    if (!strcmp(shape, "stages"))
        stages();
    if (!strcmp(shape, "solver"))
        solver();
    for (int i = 0; i < 3 && !strcmp(shape, "repeated"); i++)
        run(30);
    for (int i = 0; i < 2 && !strcmp(shape, "warmed"); i++)
        run(i ? 60 : 1);
    if (!strcmp(shape, "crowded"))
        crowded();
    if (!strcmp(shape, "team"))
        team();
    if (!strcmp(shape, "muted"))
        muted();
    if (!strcmp(shape, "phases"))
        phases();
    if (!strcmp(shape, "logged"))
        logged();
    if (!strcmp(shape, "reported"))
        reported();
    if (!strcmp(shape, "timed"))
        timed();
    if (!strcmp(shape, "interpreter"))
        interpreter();
    if (!strcmp(shape, "compressor"))
        compressor(open("/dev/zero", O_RDONLY));
    if (!strcmp(shape, "checkpoints")) /* the same, but that its reads fail */
        compressor(-1);
    if (!strcmp(shape, "bursts"))
        bursts();
    if (!strcmp(shape, "child")) {
        if (fork())
            wait(NULL);
        else
            run(25);
    }
}
