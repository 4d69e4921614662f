/* pprof --io */
#include "analysis/analyses/io.h"

#include "analysis/views/view.h"

static const char *const operation_names[IO_OPERATION_COUNT] = {"read", "write", "other"};

static void print_heading(const char *title, const char *last_column)
{
    printf("%s:\n%-5s %11s %10s %15s %10s %10s%s\n", title, "", "Calls", "Time", "Bytes", "Mean/s",
           "Peak/s", last_column);
}

static void print_figures(enum io_operation operation, const struct io_figures *figures)
{
    bool has_rate = figures->bytes > 0 && figures->seconds > 0;
    printf("%-5s %11s %10s %15s %10s %10s", operation_names[operation],
           with_commas((double)figures->calls).text, as_duration(figures->seconds).text,
           operation == IO_OTHER ? "-" : with_commas(figures->bytes).text,
           has_rate ? as_bytes(io_mean_bandwidth(figures)).text : "-",
           figures->peak_bandwidth > 0 ? as_bytes(figures->peak_bandwidth).text : "-");
}

static void print_entries(const struct report *report, const struct io_entry *entries, size_t count)
{
    size_t shown = 0;
    for (; shown < count && shown < report->row_limit; shown++) {
        const struct io_entry *entry = &entries[shown];
        for (enum io_operation operation = 0; operation < IO_OPERATION_COUNT; operation++) {
            if (!entry->operations[operation].calls)
                continue;
            print_figures(operation, &entry->operations[operation]);
            fputs("  ", stdout);
            if (entry->path) {
                print_call_path(entry->path, report->row_limit);
                fputs("  ", stdout);
            }
            print_location(report->run, entry->file, 0);
            putchar('\n');
        }
    }
    print_left_out(shown, count);
}

static void print_io(const struct report *report, const char *value)
{
    (void)value;
    struct io_use use = io_use_of(report->run, &report->threads);
    if (!use.files.count) {
        puts(use.is_tracked || *run_fact(report->run, "PROF_TRACK_IO")
                 ? "No I/O was recorded."
                 : "I/O was not tracked. Run with PROF_TRACK_IO=1.");
        return;
    }
    print_heading(report->threads.count > 1 ? "I/O, summed over threads" : "I/O", "");
    for (enum io_operation operation = 0; operation < IO_OPERATION_COUNT; operation++) {
        if (operation == IO_OTHER && use.has_estimated_times)
            continue;
        print_figures(operation, &use.total[operation]);
        puts(operation == IO_OTHER ? "  (open, close, seek, sync)" : "");
    }
    print_heading("\nBY FILE", "  File");
    print_entries(report, use.files.items, use.files.count);
    print_heading("\nBY CALL PATH", "  Call path, file");
    print_entries(report, use.paths.items, use.paths.count);
    if (use.has_estimated_times)
        puts("\n" IO_ESTIMATE_NOTE);
    io_use_free(&use);
}

static const struct view io = {"io", NULL, "reads and writes, by file and call path", print_io};
REGISTER(view, io);
