/* PROF_CALLS: counts and times the functions of a program that was not rebuilt. */
#include "runtime/core/part.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime/calls/calls.h"
#include "runtime/calls/choice.h"
#include "runtime/calls/detours.h"
#include "runtime/calls/exports.h"
#include "runtime/calls/loading.h"
#include "runtime/calls/near_misses.h"
#include "runtime/calls/sizes.h"
#include "runtime/output/encode.h"
#include "runtime/output/storage.h"
#include "runtime/record/identity.h"
#include "runtime/record/interpreter_code.h"
#include "runtime/record/metadata.h"
#include "runtime/record/warning.h"
#include "runtime/sampling/detours.h"
#include "runtime/system/text.h"

extern struct prof_part profrt_part __attribute__((visibility("default")));

static const struct call_pattern *patterns;

static struct stat first_stderr;

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* By its end a program may have closed stderr, or joined it to its output. */
__attribute__((format(printf, 2, 3))) static void tell(bool prints, const char *format, ...)
{
    char message[1000];
    va_list values;
    va_start(values, format);
    profrt_format_list(message, sizeof message, format, values);
    va_end(values);
    struct stat now;
    if (prints && !fstat(STDERR_FILENO, &now) && is_same_file(&now, &first_stderr))
        profrt_warn("%s", message);
    else
        profrt_metadata_add_warning(message);
}

static bool start(void)
{
    patterns = profrt_call_patterns();
    if (!choice_start())
        return false;
    fstat(STDERR_FILENO, &first_stderr);
    sizes_slot = profrt_part.slot;
    profrt_undo_detour = undo_detour;
    patch_libraries();
    profrt_after_loading = redirect_references;
    return true;
}

static void thread_ends(struct prof_thread *thread)
{
    (void)thread;
    calls_thread_ends();
}

static void forked(void)
{
    if (profrt_this_thread)
        for (struct size_tally *tally = first_size_tally(profrt_this_thread); tally;
             tally = tally->next) {
            tally->calls = tally->operations = 0;
            tally->exact = tally->sampled = (struct timed_calls){0};
        }
}

/* A Python function matches only in a process that calls it, so then only a report can tell. */
static bool may_share_python_work(void)
{
    char path[64];
    struct stat own, parent;
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    profrt_format(path, sizeof path, "/proc/%d/exe", profrt_process.parent_id);
    return profrt_interpreter_code.size &&
           (children.ru_minflt || profrt_process.ranks > 1 ||
            getppid() != profrt_process.parent_id ||
            !waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) ||
            (!stat("/proc/self/exe", &own) && !stat(path, &parent) && is_same_file(&own, &parent)));
}

static void tell_of_unmatched(const struct call_pattern *pattern)
{
    char misses[400];
    find_near_misses(misses, sizeof misses, pattern);
    tell(!may_share_python_work(), "PROF_CALLS: no function of %s" UNMATCHED_PATTERN "%s%s",
         program_invocation_short_name, pattern->text, *misses ? "; the nearest names are " : "",
         misses);
}

static void tell_of_refusals(void)
{
    enum {
        MOST_NAMED = 3
    };
    char names[600] = "";
    size_t chosen = 0, refused = 0;
    FOR_EACH_FUNCTION (function) {
        chosen += !function->is_silent;
        if (!function->is_silent && function->refusal && ++refused <= MOST_NAMED)
            profrt_format(strchr(names, '\0'), sizeof names - strlen(names), "%s%.*s",
                          refused > 1 ? ", " : "", 100, function->name);
    }
    if (refused)
        tell(true,
             "PROF_CALLS: %zu of %zu functions could not be patched safely and are "
             "left alone: %s%s; pprof --patched says why",
             refused, chosen, names, refused > MOST_NAMED ? " and others" : "");
}

/* Not before, since a later library may have the function. */
static void finish_last(void)
{
    if (profrt_leaves_no_record || profrt_process.forked || profrt_process.rank > 0)
        return;
    profrt_begin_work();
    for (const struct call_pattern *pattern = patterns; pattern; pattern = pattern->next)
        if (!pattern->has_matched)
            tell_of_unmatched(pattern);
    tell_of_refusals();
    if (calls_lacked_room)
        tell(true, "PROF_CALLS: there were too many functions, call sites or nested calls, so the "
                   "time of some calls is in their callers'");
    profrt_end_work();
}

static void put_module(struct writer *out, const struct prof_module *module)
{
    format_put_text(out, module ? module->path : "");
    format_put_text(out, module ? module->build_id : "");
}

/* One section for each run of functions from one module. */
static void encode_functions(struct prof_encoding *encoding)
{
    struct writer *out = encoding->out;
    for (const struct function *first = all_functions, *end; first; first = end) {
        uint64_t chosen = 0;
        for (end = first; end && end->module == first->module; end = end->next)
            chosen += !end->is_silent;
        if (!chosen)
            continue;
        size_t section = format_begin_section(out, SECTION_CHOSEN_FUNCTIONS);
        put_module(out, first->module);
        format_put_number(out, chosen);
        for (const struct function *function = first; function && function != end;
             function = function->next) {
            const struct prof_region *region = function->region;
            if (function->is_silent || (!region && !function->refusal))
                continue;
            format_put_number(out, region ? 1 + profrt_encoded_region(encoding, region) : 0);
            if (region) {
                bool is_within =
                    profrt_module_holds(function->module, (const void *)function->address);
                FORMAT_PUT_NUMBERS(out, is_within ? function->address - function->module->bias : 0,
                                   is_within ? function->size : 0, function->role == ROLE_COUNTED);
            } else {
                format_put_text(out, function->name);
                format_put_text(out, function->refusal);
            }
        }
        format_end_section(out, section);
    }
}

static void put_timed_calls(struct prof_encoding *encoding, struct timed_calls timed)
{
    FORMAT_PUT_NUMBERS(encoding->out, timed.calls,
                       (uint64_t)((double)timed.ticks * encoding->nanoseconds_per_tick));
}

static void encode_sizes(struct prof_encoding *encoding, const struct prof_thread *thread)
{
    struct writer *out = encoding->out;
    size_t section = format_begin_section(out, SECTION_CALL_SIZES);
    format_put_number(out, thread->index);
    const struct prof_module *previous = NULL;
    for (const struct size_tally *tally = first_size_tally(thread); tally; tally = tally->next) {
        if (!tally->calls || !tally->function->region)
            continue;
        const struct prof_module *module = tally->caller_module;
        FORMAT_PUT_NUMBERS(out, profrt_encoded_region(encoding, tally->function->region),
                           tally->is_inner, module ? tally->caller - 1 - module->bias : 0,
                           module != previous);
        if (module != previous)
            put_module(out, previous = module);
        for (size_t i = 0; i < SIZE_DIMENSIONS; i++)
            FORMAT_PUT_NUMBERS(out, tally->least[i], tally->most[i]);
        FORMAT_PUT_NUMBERS(out, tally->calls, tally->operations);
        put_timed_calls(encoding, tally->exact);
        put_timed_calls(encoding, tally->sampled);
    }
    format_end_section(out, section);
}

static void encode(struct prof_encoding *encoding)
{
    size_t section = format_begin_section(encoding->out, SECTION_CHOSEN_PATTERNS);
    for (const struct call_pattern *pattern = patterns; pattern; pattern = pattern->next) {
        format_put_text(encoding->out, pattern->text);
        format_put_number(encoding->out, pattern->has_matched);
    }
    format_end_section(encoding->out, section);
    encode_functions(encoding);
    FOR_EACH_THREAD (thread)
        if (first_size_tally(thread))
            encode_sizes(encoding, thread);
}

struct prof_part profrt_part = {.start = start,
                                .thread_ends = thread_ends,
                                .forked = forked,
                                .finish_last = finish_last,
                                .encode = encode};
