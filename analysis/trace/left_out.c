#include "analysis/trace/left_out.h"

#include "analysis/model/profile.h"
#include "analysis/support/progress.h"
#include "analysis/support/text.h"
#include "instrumentor/support/errors.h"

enum {
    NAMED_IN_A_WARNING = 5
};

static int by_calls(const void *left, const void *right)
{
    const struct left_out *a = left, *b = right;
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : COMPARE(a->region, b->region);
}

left_out_list trace_left_out(const struct trace *trace)
{
    left_out_list list = {0};
    struct index by_region = {0};
    struct profile profile = {0};
    FOR_EACH (traced, trace->processes) {
        for (size_t t = 0; t < traced->process->thread_count; t++) {
            profile_load(&profile, trace->run,
                         &trace->run->threads.items[traced->process->first_thread + t]);
            FOR_EACH (node, profile.nodes) {
                if (!node->untimed_calls)
                    continue;
                size_t at = index_add(&by_region, node->region, list.count);
                if (at < list.count)
                    list.items[at].calls += node->untimed_calls;
                else
                    APPEND(list, (struct left_out){node->region, node->untimed_calls});
            }
        }
    }
    profile_free(&profile);
    index_free(&by_region);
    SORT(list, by_calls);
    return list;
}

char *trace_left_out_sentence(const struct trace *trace, const left_out_list *list, size_t most)
{
    if (!list->count)
        return NULL;
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fputs("The trace leaves out calls of hot, short routines: ", out);
    for (size_t i = 0; i < list->count && i < most; i++) {
        fputs(i ? ", " : "", out);
        print_name(out, trace->run->regions.items[list->items[i].region].name);
        fprintf(out, " (%s)", with_commas((double)list->items[i].calls).text);
    }
    if (list->count > most)
        fprintf(out, " and %zu more", list->count - most);
    fputs(". PROF_THROTTLE=0 traces every call.", out);
    fclose(out);
    return text;
}

void trace_warn_of_gaps(const struct trace *trace, const left_out_list *list)
{
    progress_end();
    FOR_EACH (note, trace->notes)
        warn("%s", *note);
    char *sentence = trace_left_out_sentence(trace, list, NAMED_IN_A_WARNING);
    if (sentence)
        warn("%s", sentence);
    free(sentence);
}
