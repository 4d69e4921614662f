#include "analysis/calls/sizes.h"

#include <math.h>

#include "analysis/support/text.h"
#include "analysis/symbols/symbols.h"

/* The innermost routine at the call that is not from a header, such as a matrix class's. */
static struct code_frame caller_at(struct run *run, struct code_module module, uint64_t offset)
{
    if (!*module.path)
        return (struct code_frame){"", "", "", 0, 0};
    struct code_place place = find_code(run, module, offset);
    size_t at = place.frame_count - 1;
    while (at && starts_with(place.frames[at].routine_file, "/usr/include/"))
        at--;
    return place.frames[at];
}

static bool read_tally(struct run *run, const struct process *process, struct cursor *in,
                       struct code_module *module, struct sized_calls *tally)
{
    *tally = (struct sized_calls){.region = read_region(in, process)};
    tally->is_inner = cursor_number(in);
    uint64_t offset = cursor_number(in);
    if (cursor_number(in)) {
        module->path = cursor_text(in);
        module->build_id = cursor_text(in);
    }
    for (size_t i = 0; i < SIZE_DIMENSIONS; i++) {
        tally->least[i] = cursor_number(in);
        tally->most[i] = cursor_number(in);
    }
    tally->calls = tally->calls_at_line = (double)cursor_number(in);
    tally->operations = (double)cursor_number(in);
    double exact_calls = (double)cursor_number(in), exact = read_seconds(in);
    double sampled_calls = (double)cursor_number(in), sampled = read_seconds(in);
    double each = sampled_calls > 0 ? sampled / sampled_calls
                  : exact_calls > 0 ? exact / exact_calls
                                    : NAN;
    tally->is_estimated = exact_calls < tally->calls;
    tally->seconds = exact + (tally->calls - exact_calls) * each;
    if (!in->failed)
        tally->caller = caller_at(run, *module, offset);
    return !in->failed;
}

static void add_tally(sized_list *list, struct index *by_key, const struct sized_calls *tally)
{
    uint64_t key = hash_number(hash_text(tally->region, tally->caller.routine), tally->is_inner);
    for (size_t i = 0; i < SIZE_DIMENSIONS; i++)
        key = hash_number(key, size_class(tally->most[i]));
    uint32_t at = index_add(by_key, key, list->count);
    if (at == list->count) {
        APPEND(*list, *tally);
        return;
    }
    struct sized_calls *sum = &list->items[at];
    for (size_t i = 0; i < SIZE_DIMENSIONS; i++) {
        sum->least[i] = tally->least[i] < sum->least[i] ? tally->least[i] : sum->least[i];
        sum->most[i] = tally->most[i] > sum->most[i] ? tally->most[i] : sum->most[i];
    }
    if (tally->calls > sum->calls_at_line) {
        sum->calls_at_line = tally->calls;
        sum->caller = tally->caller;
    }
    sum->calls += tally->calls;
    sum->operations += tally->operations;
    sum->seconds += tally->seconds;
    sum->is_estimated |= tally->is_estimated;
}

bool has_call_sizes(const struct run *run)
{
    FOR_EACH (process, run->processes)
        if (process_section(process, SECTION_CALL_SIZES, NULL))
            return true;
    return false;
}

static int by_time(const void *left, const void *right)
{
    const struct sized_calls *a = left, *b = right;
    return COMPARE(fmax(0, b->seconds), fmax(0, a->seconds));
}

sized_list call_sizes_of(struct run *run, const thread_list *threads)
{
    sized_list list = {0};
    if (!has_call_sizes(run))
        return list;
    struct index by_key = {0};
    FOR_EACH (thread, *threads) {
        const struct process *process = (*thread)->process;
        for (const struct section *section = NULL;
             (section = process_section(process, SECTION_CALL_SIZES, section));) {
            struct cursor in = section->content;
            struct code_module module = {"", ""};
            struct sized_calls tally;
            if (read_thread_number(&in, process) == (*thread)->number)
                while (cursor_left(&in) && read_tally(run, process, &in, &module, &tally))
                    add_tally(&list, &by_key, &tally);
        }
    }
    index_free(&by_key);
    SORT(list, by_time);
    return list;
}

char *size_text(const struct sized_calls *calls)
{
    char text[256] = "", *end = text;
    for (size_t i = 0; i < SIZE_DIMENSIONS; i++) {
        if (calls->most[i] <= (i == SIZE_BATCH))
            continue;
        end += sprintf(end, "%s%llu",
                       i == SIZE_BATCH ? ", "
                       : end > text    ? " x "
                                       : "",
                       (unsigned long long)calls->least[i]);
        if (calls->most[i] > calls->least[i])
            end += sprintf(end, "-%llu", (unsigned long long)calls->most[i]);
        if (i == SIZE_BATCH)
            end = stpcpy(end, " at a time");
    }
    return copy_text(text);
}
