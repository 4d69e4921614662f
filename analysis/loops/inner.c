#include "analysis/loops/inner.h"

#include <math.h>
#include <string.h>

#include "analysis/sampling/hot_code.h"
#include "runtime/format/search.h"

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

/* A sampled line, with the time of all the lines before it in this order. Files go by their base
   names, since debug information shortens paths in its own way. */
struct placed_line {
    uint64_t file, line;
    double seconds, before;
};

typedef LIST_OF(struct placed_line) placed_lines;

static int by_place(const void *left, const void *right)
{
    const struct placed_line *a = left, *b = right;
    return COMPARE(a->file, b->file) ?: COMPARE(a->line, b->line);
}

/* It ends with one that lies past every place. */
static placed_lines place_lines(const struct hot_code *code)
{
    placed_lines lines = {0};
    FOR_EACH (line, code->lines)
        APPEND(lines, (struct placed_line){hash_text(1, basename(line->file)), line->line,
                                           line->inclusive, 0});
    APPEND(lines, (struct placed_line){UINT64_MAX, UINT64_MAX, 0, 0});
    SORT(lines, by_place);
    for (size_t i = 1; i < lines.count; i++)
        lines.items[i].before = lines.items[i - 1].before + lines.items[i - 1].seconds;
    return lines;
}

static double seconds_before(const placed_lines *lines, uint64_t file, uint64_t line)
{
    const struct placed_line wanted = {file, line, 0, 0};
    size_t at = COUNT_WHILE(i, lines->count - 1, by_place(&lines->items[i], &wanted) < 0);
    return lines->items[at].before;
}

static double sampled_seconds(const placed_lines *lines, const struct source_loop *loop)
{
    uint64_t file = hash_text(1, basename(loop->file));
    return fmax(0, seconds_before(lines, file, loop->last_line + 1ULL) -
                       seconds_before(lines, file, loop->line));
}

void share_out_samples(struct loop_report *report)
{
    thread_list threads = all_threads(report->run);
    struct hot_code code = find_hot_code(report->run, &threads);
    double each = sampled_time(&code) / (double)code.samples;
    placed_lines lines = place_lines(&code);
    FOR_EACH (loop, report->loops) {
        double whole = loop->nest_count > 1 ? sampled_seconds(&lines, loop->nest) : 0;
        for (size_t i = 0; whole >= LEAST_SAMPLES * each && i < loop->nest_count; i++)
            report->notes.loops.items[loop->nest + i - report->notes.loops.items].sampled_share =
                sampled_seconds(&lines, loop->nest + i) / whole;
    }
    free(lines.items);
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
