#include "analysis/loops/inner.h"

#include <math.h>
#include <string.h>

#include "analysis/sampling/hot_code.h"

enum {
    LEAST_SAMPLES = 10
};

bool is_inner_loop(const struct hot_loop *loop, size_t position)
{
    const struct source_loop *self = &loop->nest[position], *end = loop->nest + loop->nest_count;
    if (self->verdict == VERDICT_VECTORISED)
        return true;
    /* A loop that the compiler says nothing of has usually been unrolled. */
    for (const struct source_loop *inner = self + 1; inner < end && inner->depth > self->depth;
         inner++)
        if (inner->verdict != VERDICT_NONE || *inner->reason || self->verdict == VERDICT_NONE)
            return false;
    return true;
}

/* By base name, since debug information shortens paths in its own way. */
static double sampled_seconds(const struct hot_code *code, const struct source_loop *loop)
{
    double seconds = 0;
    FOR_EACH (line, code->lines)
        if (line->line >= loop->line && line->line <= loop->last_line &&
            !strcmp(basename(line->file), basename(loop->file)))
            seconds += line->inclusive;
    return seconds;
}

void share_out_samples(struct loop_report *report)
{
    thread_list threads = all_threads(report->run);
    struct hot_code code = find_hot_code(report->run, &threads);
    double each = (code.running + code.in_kernel + code.blocked) / (double)code.samples;
    FOR_EACH (loop, report->loops) {
        double whole = loop->nest_count > 1 ? sampled_seconds(&code, loop->nest) : 0;
        for (size_t i = 0; whole >= LEAST_SAMPLES * each && i < loop->nest_count; i++)
            report->notes.loops.items[loop->nest + i - report->notes.loops.items].sampled_share =
                sampled_seconds(&code, loop->nest + i) / whole;
    }
    hot_code_free(&code);
    free(threads.items);
}

static int by_rank(const void *left, const void *right)
{
    const struct source_loop *a = *(const struct source_loop *const *)left,
                             *b = *(const struct source_loop *const *)right;
    if (!isnan(a->sampled_share) && a->sampled_share != b->sampled_share)
        return COMPARE(b->sampled_share, a->sampled_share);
    return COMPARE(b->verdict == VERDICT_SCALAR, a->verdict == VERDICT_SCALAR) ?: COMPARE(a, b);
}

inner_loop_list ranked_inner_loops(const struct hot_loop *loop)
{
    inner_loop_list ranked = {0};
    for (size_t i = 0; i < loop->nest_count; i++)
        if (is_inner_loop(loop, i))
            APPEND(ranked, &loop->nest[i]);
    SORT(ranked, by_rank);
    return ranked;
}
