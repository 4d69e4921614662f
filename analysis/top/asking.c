#include "analysis/top/asking.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "analysis/readers/locate.h"
#include "instrumentor/support/files.h"
#include "runtime/format/top_sections.h"

/* In seconds. */
#define BETWEEN_READINGS 0.05
#define ONE_LOOK (MILLISECONDS_BETWEEN_LOOKS / 1000.0 + 0.4)
#define PATIENCE 3.5       /* a node waits two seconds for a rank that does not answer */
#define LONG_PATIENCE 15.0 /* for processes that are known to be there */
#define LONGEST_SILENCE 900.0

enum {
    RECENT_RUNS = 8
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

uint64_t request_seen_by(const struct process *process)
{
    struct cursor in = process_content(process, SECTION_NOW);
    return cursor_number(&in);
}

/* Of a run's processes that had not ended by their latest records. */
struct census {
    size_t running, answered;
    size_t alive, gone; /* those on this host, by whether they are still there */
    size_t hosts;
    double last_record; /* since 1970 */
    bool lacks_ranks;
};

/* Without naming the samples, which would take most of the time. */
static struct census take_census(const char *path, uint64_t request)
{
    struct census census = {0};
    const struct reader *reader = reader_for(path);
    if (!reader)
        return census;
    struct run *run = run_new(path);
    reader->read(run);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    int ranks = 0;
    FOR_EACH (process, run->processes) {
        ranks += process_is_rank(process);
        if (process->state != STATE_RUNNING)
            continue;
        census.running++;
        census.last_record = fmax(census.last_record, process->start + process->wall);
        char *place = format_text("/proc/%d/exe", process->id), target;
        bool is_gone = readlink(place, &target, 1) < 0 && errno == ENOENT;
        free(place);
        if (request && request_seen_by(process) >= request)
            census.answered++;
        else if (!strcmp(process_fact(process, "host"), host))
            ++*(is_gone ? &census.gone : &census.alive);
    }
    census.lacks_ranks = ranks < run->ranks;
    census.hosts = run->processes.count ? run_host_count(run) : 0;
    run_free(run);
    return census;
}

/* Returns the request's number, or 0 with errno set. */
static uint64_t leave_request(const char *directory)
{
    uint64_t request = (uint64_t)(now() * 1e6);
    char *path = format_text("%s/" TOP_REQUEST, directory);
    char *text = format_text("%llu\n", (unsigned long long)request);
    bool is_left = !access(directory, W_OK) && replace_file(path, text, strlen(text));
    free(text);
    free(path);
    return is_left ? request : 0;
}

/* Unless it has become somebody else's. */
static void take_request_back(const char *directory, uint64_t request)
{
    char *path = format_text("%s/" TOP_REQUEST, directory), *text = read_regular_file(path, NULL);
    if (text && strtoull(text, NULL, 10) == request)
        unlink(path);
    free(text);
    free(path);
}

/* A process that seems gone may be in another namespace, so it still gets one look. */
static double patience_for(const struct census *census)
{
    if (census->gone == census->running - census->answered && !census->lacks_ranks)
        return census->answered ? 0 : ONE_LOOK;
    return (census->alive && !census->answered ? LONG_PATIENCE
            : census->gone == census->running  ? ONE_LOOK
                                               : PATIENCE) +
           (double)census->hosts / 500;
}

void ask_again(struct answer *answer)
{
    struct census census = take_census(answer->path, 0);
    uint64_t request = census.running ? leave_request(answer->path) : 0;
    if (census.running && !request && !answer->problem)
        answer->problem = format_text("The job cannot be asked, since %s cannot be written: %s.",
                                      answer->path, strerror(errno));
    uint64_t latest = request;
    for (double start = now(), pause = BETWEEN_READINGS;
         request && census.running && now() - start < patience_for(&census);) {
        /* A rank misses a request while it starts MPI, or takes a snapshot of its own accord. */
        if (now() - (double)latest / 1e6 > ONE_LOOK + (double)census.hosts / 500)
            latest = leave_request(answer->path) ?: latest;
        usleep((useconds_t)(pause * 1e6));
        double before = now();
        census = take_census(answer->path, request);
        pause = fmin(0.5, fmax(BETWEEN_READINGS, now() - before));
    }
    if (request)
        take_request_back(answer->path, latest);
    answer->request = census.answered ? request : 0;
}

static bool ask_recent_runs(const char *directory, struct answer *answer)
{
    path_list runs = newest_runs(directory, RECENT_RUNS);
    FOR_EACH (path, runs) {
        struct census census = take_census(*path, 0);
        bool is_newest = path == runs.items;
        if (!census.running || (!is_newest && !census.alive &&
                                (census.gone || now() - census.last_record > LONGEST_SILENCE)))
            continue;
        free(answer->path);
        answer->path = copy_text(*path);
        ask_again(answer);
        if (answer->request || answer->problem)
            break;
    }
    text_list_free(&runs);
    return answer->request || answer->problem;
}

static char *newest_run(const char *directory)
{
    path_list runs = newest_runs(directory, 1);
    char *path = runs.count ? runs.items[0] : copy_text("");
    free(runs.items);
    return path;
}

/* A job that has only just started has no run yet, and makes one when it is asked. */
static bool does_run_appear(const char *directory, const char *known)
{
    uint64_t request = 0;
    bool has_appeared = false;
    for (double start = now();
         !has_appeared && now() - start < (request && !*known ? PATIENCE : ONE_LOOK);) {
        request = request ?: leave_request(directory);
        usleep((useconds_t)(BETWEEN_READINGS * 1e6));
        char *newest = newest_run(directory);
        has_appeared = strcmp(newest, known) != 0;
        free(newest);
    }
    take_request_back(directory, request);
    return has_appeared;
}

struct answer find_and_ask(const char *argument)
{
    struct answer answer = {0};
    struct stat status;
    const char *directory = argument ?: runs_directory();
    if (argument && (reader_for(argument) || stat(argument, &status) || !S_ISDIR(status.st_mode))) {
        answer.path = locate_run(argument);
        ask_again(&answer);
        return answer;
    }
    char *known = newest_run(directory);
    if (!ask_recent_runs(directory, &answer) &&
        !(does_run_appear(directory, known) && ask_recent_runs(directory, &answer))) {
        free(answer.path);
        answer.path = locate_run(argument);
    }
    free(known);
    return answer;
}
