/* pprof --timeline: a letter for each bin. */
#include "analysis/support/text.h"
#include "analysis/trace/binned.h"
#include "analysis/views/view.h"

enum {
    COLUMNS = 60,
    USUAL_ROWS = 32,
    LABEL_WIDTH = 15
};

static char letter_of(const struct bin *bin)
{
    int most = 0;
    double running = 0;
    for (int activity = 0; activity < BINNED_SHARES; activity++)
        running += bin->shares[activity];
    for (int activity = 1; activity < ACTIVITY_COUNT; activity++)
        most = bin->shares[activity] > bin->shares[most] ? activity : most;
    double share = bin->shares[most];
    const char *letters = running < 0.01            ? "   "
                          : share >= 0.5 * running  ? "MIW"
                          : share >= 0.15 * running ? "miw"
                                                    : "...";
    return letters[most];
}

static char *label_of(const struct binned_timeline *binned, const struct binned_row *row)
{
    const struct process *first = row->first->process, *last = row->last->process;
    bool is_by_rank = first->rank >= 0 && last->rank >= 0 && !(row->count == 1 && first->is_forked);
    const char *noun = binned->is_by_thread ? "thread" : is_by_rank ? "rank" : "pid";
    int from = binned->is_by_thread ? (int)row->first->number
               : is_by_rank         ? first->rank
                                    : first->id;
    int to = binned->is_by_thread ? (int)row->last->number : is_by_rank ? last->rank : last->id;
    return from == to ? format_text("%s %d", noun, from) : format_text("%ss %d-%d", noun, from, to);
}

static void print_row(const struct binned_timeline *binned, const struct binned_row *row,
                      const char *label)
{
    const double *shares = row->overall.shares;
    printf("%-*s |", LABEL_WIDTH, label);
    for (size_t bin = 0; bin < binned->bin_count; bin++)
        putchar(letter_of(&row->bins[bin]));
    printf("| %6.0f%% %3.0f%% %3.0f%% %3.0f%%\n", 100 * shares[ACTIVITY_COMPUTE],
           100 * shares[ACTIVITY_MPI], 100 * shares[ACTIVITY_IO], 100 * shares[ACTIVITY_WAIT]);
}

static void print_timeline(const struct report *report, const char *value)
{
    (void)value;
    struct binned_timeline binned =
        binned_timeline_of(report->run, report->threads, COLUMNS,
                           report->is_limit_asked ? report->row_limit : USUAL_ROWS);
    if (!binned.rows.count) {
        puts("This profile has no timeline; only prof's own runs do.");
        return;
    }
    printf("Timeline, %s to a column\n\n", as_duration(binned.bin_width).text);
    printf("%*s 0%*s %7s %4s %4s %4s\n", LABEL_WIDTH, "", COLUMNS + 1,
           as_duration(binned.bin_width * COLUMNS).text, "compute", "MPI", "I/O", "wait");
    FOR_EACH (row, binned.rows) {
        char *label = label_of(&binned, row);
        print_row(&binned, row, label);
        free(label);
    }
    if (binned.rows.count > 1)
        print_row(&binned, &binned.all, "all");
    puts("\n. computing   M in MPI   I in I/O   W waiting or asleep   (blank) not running\n"
         "A capital is half of the time or more, a small letter 15% or more.\n"
         "Sleep is spread evenly, since only its sum is known. I/O shows only with "
         "PROF_TRACK_IO=1.");
    binned_timeline_free(&binned);
}

static const struct view timeline_view = {"timeline", NULL,
                                          "when each rank computed, was in MPI, did I/O and waited",
                                          print_timeline, .follows_metric = false};
REGISTER(view, timeline_view);
