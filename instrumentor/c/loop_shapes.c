#include "instrumentor/c/loop_shapes.h"

#include <string.h>

#include "instrumentor/c/containers.h"
#include "instrumentor/c/device.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/loops.h"
#include "instrumentor/c/references.h"
#include "runtime/probe/site.h"

/* Up to the next semicolon outside brackets, or to the closing one. */
static struct span part_of_header(const struct unit *unit, size_t start)
{
    size_t end = end_of_expression(unit, start);
    while (unit->code[end] == ',')
        end = end_of_expression(unit, end + 1);
    return (struct span){start, end};
}

static unsigned count_mentions(const struct outline *outline, size_t variable, struct span span)
{
    const struct mention *all = outline->mentions.items;
    size_t i = COUNT_WHILE(k, outline->mentions.count, all[k].at < span.start);
    unsigned count = 0;
    for (; i < outline->mentions.count && all[i].at <= span.end; i++)
        count += all[i].variable == variable;
    return count;
}

/* step := "++" i | i "++" | i "+=" e | i "=" i "+" e, or the same with minus */
static size_t index_of_step(const struct routine_outline *outlined, struct span step)
{
    const struct outline *outline = &outlined->outline;
    size_t first =
        COUNT_WHILE(k, outline->mentions.count, outline->mentions.items[k].at < step.start);
    if (first == outline->mentions.count ||
        end_of_expression(outlined->unit, step.start) != step.end)
        return NO_VARIABLE;
    size_t index = outline->mentions.items[first].variable;
    const char *name = outline->variables.items[index].name;
    char *text = without_blanks(span_text(outlined->unit, step));
    const char *rest = after(text, name), *sum = after_any(after(after(rest, "="), name), "+ -");
    bool is_step = after_any(rest, "+= -=") || (rest && is_listed(rest, "++ --")) ||
                   (after_any(text, "++ --") && !strcmp(text + 2, name)) ||
                   (sum && !strpbrk(sum, "?<>&|^"));
    free(text);
    return is_step && count_mentions(outline, index, step) == (sum ? 2 : 1) ? index : NO_VARIABLE;
}

/* test := side order bound | bound order side;  side := i [("+" | "-") e] */
static enum loop_shape shape_of_test(const struct routine_outline *outlined, size_t index,
                                     struct span test)
{
    const char *name = outlined->outline.variables.items[index].name;
    char *text = without_blanks(span_text(outlined->unit, test));
    size_t length = strlen(text), name_size = strlen(name);
    const char *rest = after(text, name);
    enum loop_shape shape = SHAPE_OPEN_ENDED;
    if (count_mentions(&outlined->outline, index, test) != 1 || strstr(text, "&&") ||
        strstr(text, "||"))
        shape = SHAPE_OPEN_ENDED;
    else if (after_any(rest, "< > !=") ||
             (length > name_size + 1 && ends_with(text, name) &&
              strchr("<>=", text[length - name_size - 1]) && text[length - name_size - 2] != '='))
        shape = SHAPE_COUNTED;
    else if (after_any(rest, "+ -") && rest[1] != '>' && strpbrk(rest, "<>"))
        shape = SHAPE_UNUSUAL;
    free(text);
    return shape;
}

static bool can_count(const struct routine_outline *outlined, size_t index)
{
    const struct declared *declared =
        index == NO_VARIABLE ? NULL : &outlined->declarations.items[index];
    return declared &&
           (declared->type.kind < CXType_Float || declared->type.kind > CXType_LongDouble) &&
           container_at(outlined->unit, declared->offset) != CONTAINER_LINKED;
}

/* while (test) { ... step; }, where the step is a constant one and nothing skips it. */
static void read_while(const struct routine_outline *outlined, struct outlined_loop *loop,
                       size_t position, size_t opening)
{
    const struct unit *unit = outlined->unit;
    const struct statement *all = outlined->statements.items, *last = &all[all[position].after - 1];
    if (last->kind != STATEMENT_OTHER || last->parent != position + 1 ||
        all[position + 1].kind != STATEMENT_BLOCK ||
        span_has_token(unit, all[position].span, "continue goto"))
        return;
    struct span step = {last->span.start, last->span.end - 1},
                test = part_of_header(unit, opening + 1);
    size_t index = index_of_step(outlined, step);
    if (!can_count(outlined, index) || shape_of_test(outlined, index, test) == SHAPE_OPEN_ENDED)
        return;
    FOR_EACH_TOKEN (token, unit, step)
        if (token_is_name(unit, token) &&
            !token_is(unit, token, outlined->outline.variables.items[index].name))
            return;
    loop->shape = SHAPE_UNUSUAL;
    loop->index = index;
    loop->step = step.start;
}

/* steps := step {"," step}, of which none uses another's variable. The index is that of the test.
 */
static size_t index_of_steps(const struct routine_outline *outlined, struct outlined_loop *loop,
                             struct span test, struct span steps)
{
    const struct outline *outline = &outlined->outline;
    size_t index = NO_VARIABLE;
    for (struct span step = {steps.start, 0}; step.start < steps.end; step.start = step.end + 1) {
        step.end = end_of_expression(outlined->unit, step.start);
        size_t counter = index_of_step(outlined, step);
        if (!can_count(outlined, counter) ||
            count_mentions(outline, counter, steps) != count_mentions(outline, counter, step))
            return NO_VARIABLE;
        if (index == NO_VARIABLE && count_mentions(outline, counter, test))
            index = counter;
        else
            APPEND(loop->counters, counter);
    }
    return index;
}

static void read_header(const struct routine_outline *outlined, struct outlined_loop *loop,
                        size_t opening)
{
    const struct unit *unit = outlined->unit;
    struct span first = part_of_header(unit, opening + 1);
    if (unit->code[first.end] != ';') {
        bool is_linked =
            container_at(unit, end_of_previous_token(unit, first.end) - 1) == CONTAINER_LINKED;
        loop->shape = is_linked ? SHAPE_OPEN_ENDED : SHAPE_COUNTED;
        return;
    }
    struct span test = part_of_header(unit, first.end + 1);
    loop->start = test.start;
    size_t index = unit->code[test.end] == ';'
                       ? index_of_steps(outlined, loop, test, part_of_header(unit, test.end + 1))
                       : NO_VARIABLE;
    if (!can_count(outlined, index))
        return;
    const struct declared *declared = &outlined->declarations.items[index];
    loop->shape = shape_of_test(outlined, index, test);
    loop->index = loop->shape == SHAPE_OPEN_ENDED ? NO_VARIABLE : index;
    bool sets_index =
        span_holds(first, declared->offset) || count_mentions(&outlined->outline, index, first);
    if (loop->shape == SHAPE_COUNTED &&
        (!sets_index || loop->counters.count || end_of_expression(unit, first.start) != first.end))
        loop->shape = SHAPE_UNUSUAL;
}

static void read_body(const struct routine_outline *outlined, struct outlined_loop *loop,
                      size_t index)
{
    const struct unit *unit = outlined->unit;
    const struct statement *all = outlined->statements.items;
    for (size_t i = index + 1; i < all[index].after && !loop->shape_line; i++) {
        bool is_assembly = token_is(unit, next_token(unit, all[i].span.start), "asm __asm __asm__");
        if (all[i].kind != STATEMENT_OTHER ||
            !(is_assembly || leaves_loop(unit, &outlined->statements, index, i)))
            continue;
        loop->shape = is_assembly ? SHAPE_ASSEMBLY : SHAPE_EXITS;
        loop->shape_line = line_at(unit, all[i].span.start)->number;
    }
    if (unit_has_error_in(unit, all[index].span))
        loop->shape = SHAPE_UNREADABLE;
}

void outline_loops(struct routine_outline *outlined)
{
    const struct unit *unit = outlined->unit;
    size_t bound_until = 0; /* of the loops that an OpenMP directive governs */
    FOR_EACH (statement, outlined->statements) {
        if (!is_loop(unit, statement))
            continue;
        size_t index = (size_t)(statement - outlined->statements.items);
        struct span span = statement->span, keyword = next_token(unit, span.start);
        const struct source_line *line = line_at(unit, span.start);
        struct outlined_loop loop = {
            span.start,       body_of_nest(&outlined->statements, index, 1).start,
            span.end,         NO_VARIABLE,
            SHAPE_OPEN_ENDED, line->file,
            line->number,     .last_line = line_at(unit, span.end - 1)->number};
        if (token_is(unit, keyword, "for"))
            read_header(outlined, &loop, next_token(unit, keyword.end).start);
        else if (token_is(unit, keyword, "while"))
            read_while(outlined, &loop, index, next_token(unit, keyword.end).start);
        read_body(outlined, &loop, index);
        struct binding binding = read_pragmas(unit, span.start);
        if (unit->has_openmp && binding.is_parallel)
            bound_until = binding.is_simd || binding.nest > 1 ? span.end : loop.body;
        if (outlined->routine->probe == PROBE_START_AND_STOP && span.start >= bound_until &&
            loop.body && !is_in_device_region(unit, span.start) &&
            !has_side_doors(unit, &outlined->statements, index, statement->after))
            loop.statement = statement;
        outlined->outline.names_only_mentioned |= unit->has_openmp && binding.is_parallel;
        APPEND(outlined->outline.loops, loop);
    }
}
