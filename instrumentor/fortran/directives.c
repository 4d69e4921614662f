#include "instrumentor/fortran/directives.h"

#include <string.h>

#include "instrumentor/fortran/constructs.h"

/* What may come before the word that makes a combined directive one for a loop. */
#define COMBINING "target teams parallel masked master kernels serial"
#define LOOP_WORDS "do loop simd distribute taskloop tile unroll"

static const char *parallel_directive(const char *text)
{
    return after_any(text, "!omp: !acc:");
}

bool is_declarative_directive(const char *text)
{
    return after_any(parallel_directive(text), "threadprivate declare requires routine allocate( "
                                               "assumes groupprivate") ||
           after_any(after(text, "!dir:"), "attributes ignore_tkr alias builtin objcomment");
}

bool is_executable_directive(const char *text)
{
    return parallel_directive(text) && !is_declarative_directive(text);
}

static bool names_loop(const char *at)
{
    for (const char *rest; (rest = after_any(at, COMBINING));)
        at = rest;
    return after_any(at, LOOP_WORDS);
}

bool is_loop_directive(const char *text)
{
    return after(text, "!dir:") ? !is_declarative_directive(text)
                                : names_loop(parallel_directive(text));
}

static bool is_atomic(const char *text)
{
    return after(parallel_directive(text), "atomic");
}

struct statement *with_leading_directives(struct statement *first)
{
    while (first != first->scope->body_starts && first->previous->kind == STATEMENT_DIRECTIVE &&
           (is_loop_directive(first->previous->text) || is_atomic(first->previous->text)))
        first = first->previous;
    return first;
}

struct statement *with_trailing_directive(struct statement *last)
{
    const char *ended = after(parallel_directive(last->next->text), "end");
    return names_loop(ended) || after(ended, "atomic") ? last->next : last;
}

/* Of what follows the sentinel, or follows END. */
static bool seals_block(const char *words)
{
    return !after_any(words, "targetdata targetenter targetexit targetupdate") &&
           after_any(words, "target teams workshare parallelworkshare kernels serial");
}

static bool seals(const struct statement *directive, const char *words)
{
    return seals_block(words) || (after(directive->text, "!acc:") && after(words, "parallel"));
}

static bool seals_its_body(struct statement *construct)
{
    if (!construct->is_loop)
        return after_any(construct->body, "where( forall(");
    for (struct statement *at = with_leading_directives(construct); at != construct; at = at->next)
        if (seals(at, parallel_directive(at->text)) || strstr(at->text, "simd") ||
            after(at->text, "!acc:") || strstr(at->text, "order(concurrent") ||
            strstr(at->text, "loop") || strstr(at->text, "inscan") ||
            after(at->text, "!dir:kernel"))
            return true;
    return after(loop_control(construct), "concurrent(");
}

void seal_statements(struct scope *routine)
{
    unsigned open_blocks = 0, atomic_statements = 0;
    size_t sealed_until = 0;
    FOR_EACH_STATEMENT (statement, routine) {
        const char *words = parallel_directive(statement->text), *ended = after(words, "end");
        statement->is_sealed = open_blocks || atomic_statements || statement->index < sealed_until;
        if (is_atomic(statement->text))
            atomic_statements = strstr(words, "capture") ? 2 : 1;
        else if (atomic_statements)
            atomic_statements--;
        if (seals(statement, words) && !names_loop(words))
            open_blocks++;
        else if (seals(statement, ended) && !names_loop(ended) && open_blocks)
            open_blocks--;
        else if (statement->kind == STATEMENT_OPENING && !statement->is_sealed &&
                 seals_its_body(statement))
            sealed_until = statement->closing->index + 1;
    }
}

static bool shares_variables(const char *words)
{
    return after_any(words, "parallel task mastertaskloop maskedtaskloop") &&
           !after_any(words, "taskwait taskyield taskgroup");
}

void mark_shared_statements(struct scope *routine)
{
    unsigned open_blocks = 0;
    size_t shared_until = 0;
    bool governs_next_loop = false;
    FOR_EACH_STATEMENT (statement, routine) {
        const char *words = after(statement->text, "!omp:"), *ended = after(words, "end");
        statement->is_shared = open_blocks || statement->index < shared_until;
        if (shares_variables(words) && names_loop(words)) {
            governs_next_loop = true;
        } else if (shares_variables(words)) {
            open_blocks++;
        } else if (shares_variables(ended) && !names_loop(ended) && open_blocks) {
            open_blocks--;
        } else if (statement->is_loop && governs_next_loop) {
            governs_next_loop = false;
            shared_until = statement->is_shared ? shared_until : statement->closing->index;
        }
    }
}
