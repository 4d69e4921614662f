/* Reading the profile of a large job. */
#include "test/support/bench.h"
#include "test/support/large_profile.h"

enum {
    RANKS = 16384,
    ROUTINES = 1000
};

void run_benchmarks(void)
{
    double bytes = generate_large_profile("large", RANKS, ROUTINES);
    generate_large_profile("quarter", RANKS / 4, ROUTINES);
    report_figure("16,384 ranks x 1,000 routines: file", bytes / 1e6, "MB", 0);
    static const char *const commands[] = {"prof summary", "pprof -s", "pprof --mpi"};
    for (size_t i = 0; i < LENGTH(commands); i++) {
        struct outcome large = best_of(3, text_of("%s large", commands[i]));
        struct outcome quarter = best_of(3, text_of("%s quarter", commands[i]));
        report_figure(text_of("%s: time", commands[i]), large.cpu, "s", 2);
        report_figure(text_of("%s: memory", commands[i]), large.peak_memory / 1e6, "MB", 500);
        report_figure(text_of("%s: against a quarter of the ranks", commands[i]),
                      large.cpu / quarter.cpu, "x", 5);
    }
}
