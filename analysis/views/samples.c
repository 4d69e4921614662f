/* pprof --lines and --samples */
#include <errno.h>
#include <sys/stat.h>

#include "analysis/sampling/hot_code.h"
#include "analysis/support/text.h"
#include "analysis/views/source_lines.h"
#include "analysis/views/view.h"

enum {
    CONTEXT_LINES = 2
};

#define LEAST_SHARE 0.005

typedef LIST_OF(const struct hot_line *) line_list;

/* Prints the heading, or else why there are no samples. */
static bool find_samples(const struct report *report, struct hot_code *code)
{
    *code = find_hot_code(report->run, &report->threads);
    if (!code->samples) {
        puts(
            sampled_run_of(report->run)
                ? "These threads have no samples: they were too brief, or PROF_RANKS left them out."
                : "This run was not sampled. Use 'prof run --sampling', or set PROF_SAMPLING=1.");
        hot_code_free(code);
        return false;
    }
    printf("%s sample%s: %s on a core", with_commas((double)code->samples).text,
           plural((double)code->samples), as_duration(code->running + code->in_kernel).text);
    if (code->blocked > 0)
        printf(" and %s blocked", as_duration(code->blocked).text);
    printf("%s. All figures are estimates.\n",
           report->threads.count > 1 ? ", summed over threads" : "");
    return true;
}

static void print_share(double time, double total)
{
    if (time > 0)
        printf("%6.1f%%", 100 * time / total);
    else
        printf("%7s", "");
}

/* `lines` are the file's, in order, and those marked in `is_chosen` are shown with their context.
 */
static void print_file(const struct report *report, const struct hot_code *code, const char *file,
                       const line_list *lines, const bool *is_chosen)
{
    const char *routine = NULL;
    source_lines source = read_source(file);
    const char *problem = source.count ? NULL : strerror(errno);
    putchar('\n');
    print_location(report->run, file, 0);
    if (problem || is_source_changed(report->run, file))
        printf("  (%s)", problem ? problem : "changed since the run, so lines may have moved");
    printf("\n%7s%7s%7s\n", "Self", "Total", "Line");
    uint64_t printed = 0;
    const struct hot_line **next = lines->items, **end = next + lines->count;
    FOR_EACH (chosen, *lines) {
        if (!is_chosen[*chosen - code->lines.items])
            continue;
        uint64_t centre = (*chosen)->line, reach = centre <= source.count ? CONTEXT_LINES : 0;
        uint64_t first = centre > printed + reach ? centre - reach : printed + 1;
        if (first > printed + 1 || !routine) {
            printf("%21s  in ", "...");
            print_name(stdout, routine = (*chosen)->routine);
            putchar('\n');
        }
        for (uint64_t number = first;
             number <= centre || (number <= centre + reach && number <= source.count); number++) {
            while (next + 1 < end && (*next)->line < number)
                next++;
            bool was_seen = (*next)->line == number;
            print_share(was_seen ? (*next)->running : 0, sampled_time(code));
            print_share(was_seen ? (*next)->inclusive : 0, sampled_time(code));
            printf("%7llu  ", (unsigned long long)number);
            print_source_line(number <= source.count ? source.items[number - 1] : "");
            putchar('\n');
            printed = number;
        }
    }
    source_lines_free(&source);
}

static int by_line(const void *left, const void *right)
{
    const struct hot_line *const *a = left, *const *b = right;
    return COMPARE((*a)->line, (*b)->line);
}

/* Python's <frozen importlib._bootstrap> and the like have no source to show. */
static bool is_worth_showing(const struct hot_code *code, const struct hot_line *line)
{
    return (*line->file == '<' ? line->running : line->inclusive) >=
           LEAST_SHARE * sampled_time(code);
}

static void print_lines(const struct report *report, const char *value)
{
    (void)value;
    struct hot_code code;
    if (!find_samples(report, &code))
        return;
    puts("Self is the time on a line; Total adds what it calls, the kernel and sleep.");
    bool *is_chosen = NEW_ARRAY(bool, code.lines.count);
    size_t count = 0;
    FOR_EACH (line, code.lines)
        is_chosen[line - code.lines.items] =
            is_worth_showing(&code, line) && count++ < report->row_limit;
    struct index printed = {0};
    for (size_t i = 0; i < code.lines.count; i++) {
        const char *file = code.lines.items[i].file;
        if (!is_chosen[i] || index_add(&printed, hash_text(1, file), i) != i)
            continue;
        line_list lines = {0};
        FOR_EACH (line, code.lines)
            if (!strcmp(line->file, file))
                APPEND(lines, (const struct hot_line *)line);
        SORT(lines, by_line);
        print_file(report, &code, file, &lines, is_chosen);
        free(lines.items);
    }
    print_left_out(report->row_limit, count);
    if (code.running_without_line > LEAST_SHARE * code.running) {
        printf("\n%.1f%% of the user time is in code with no lines, above all in ",
               100 * code.running_without_line / code.running);
        struct code_module module = module_without_lines(&code);
        print_name(stdout, *module.path ? basename(module.path) : "unknown code");
        if (*module.path)
            printf(",\nwhich %s", why_no_lines(report->run, module));
        puts(". --samples names the routines.");
    }
    index_free(&printed);
    free(is_chosen);
    hot_code_free(&code);
}

static void print_routines(const struct report *report, const char *value)
{
    (void)value;
    struct hot_code code;
    if (!find_samples(report, &code))
        return;
    printf("\n%7s %10s  %-20s %s\n", "Share", "On a core", "Module",
           "Routine, with what was inlined in it");
    for (size_t i = 0; i < code.routines.count && i < report->row_limit; i++) {
        const struct hot_routine *routine = &code.routines.items[i];
        const char *module = basename(routine->module);
        print_share(routine->running, code.running + code.in_kernel);
        printf(" %10s  ", as_duration(routine->running).text);
        print_name(stdout, module);
        printf("%*s", strlen(module) < 20 ? 21 - (int)strlen(module) : 1, "");
        print_name(stdout, routine->name);
        putchar('\n');
    }
    print_left_out(report->row_limit, code.routines.count);
    hot_code_free(&code);
}

static const struct view lines_view = {"lines", NULL, "the source, with the samples on each line",
                                       print_lines, .follows_metric = false};
static const struct view samples_view = {
    "samples", NULL, "samples by compiled routine and library, as perf shows them", print_routines,
    .follows_metric = false};
REGISTER(view, lines_view);
REGISTER(view, samples_view);
