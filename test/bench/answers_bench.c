/* Summaries beside TAU's pprof, which TAU_PPROF names, and the analyses as the ranks grow. */
#include <stdlib.h>

#include "test/support/bench.h"
#include "test/support/large_profile.h"

enum {
    RANKS = 1024,
    MOST_RANKS = 16384,
    ROUTINES = 1000
};

/* As TAU writes them by default: flat, in whole microseconds, with C signatures. */
static void write_flat_tau_files(void)
{
    must_run("prof export --format tau -o paths ours && mkdir tau && cd paths && awk '"
             "FNR == 1 { close(out); out = \"../tau/\" FILENAME; $1 = ($1 + 1) / 2 } "
             "/^\"routine/ { $1 = \"\\\"void \" substr($1, 2) \"(double *, int) C\"; "
             "$6 = int($6); $7 = int($7) } "
             "!/ => / || / : / { print > out }' profile.* && "
             "sed -i '/ : /d; s/^6 userevents/3 userevents/' ../tau/* && rm profile.*");
}

static void compare_with_tau(void)
{
    generate_large_profile("ours", RANKS, ROUTINES);
    write_flat_tau_files();
    double peer = getenv("TAU_PPROF") ? best_of(3, "cd tau && \"$TAU_PPROF\" -s").cpu : 0;
    if (peer)
        report_figure("1,024 ranks x 1,000 routines: TAU's pprof -s", peer, "s", 0);
    static const char *const commands[] = {"pprof -s", "prof summary"};
    for (size_t i = 0; i < 2 * LENGTH(commands); i++) {
        const char *files = i % 2 ? "ours" : "tau";
        const char *command = text_of("%s %s", commands[i / 2], files);
        double seconds = best_of(5, command).cpu;
        report_figure(text_of("1,024 ranks x 1,000 routines: %s", command), seconds, "s", 0);
        if (peer)
            report_figure(text_of("%s, against TAU's pprof -s", command), seconds / peer, "x",
                          i % 2 ? 1.0 / 15 : 1.0 / 3);
    }
}

static void grow_the_ranks(void)
{
    generate_large_profile("large", MOST_RANKS, ROUTINES);
    generate_large_profile("quarter", MOST_RANKS / 4, ROUTINES);
    static const char *const commands[] = {"prof outliers $R", "prof diff ours $R",
                                           "prof scale ours $R", "prof export -f folded $R"};
    for (size_t i = 0; i < LENGTH(commands); i++) {
        double large = best_of(2, text_of("R=large; %s", commands[i])).cpu;
        double quarter = best_of(2, text_of("R=quarter; %s", commands[i])).cpu;
        report_figure(text_of("%s, 16,384 ranks", commands[i]), large, "s", 0);
        report_figure("  against a quarter of the ranks", large / quarter, "x", 5);
    }
}

void run_benchmarks(void)
{
    compare_with_tau();
    grow_the_ranks();
}
