#include "instrumentor/c/counts.h"

#include <inttypes.h>
#include <string.h>

#include "instrumentor/c/device.h"
#include "instrumentor/c/lexer.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/work.h"

enum {
    MOST_STEADIED = 6 /* counts, for one loop */
};

/* C does not let such a routine name anything static. */
static bool is_extern_inline(const struct unit *unit, const struct routine *routine)
{
    return !unit->is_cxx && routine->is_inline && !span_has_token(unit, routine->head, "static");
}

/* It is static, so that the compiler knows that no pointer leads to it. */
static const char *declare_count(struct unit *unit, const struct routine *routine)
{
    char *descriptor = routine_descriptor(unit, routine, NULL);
    uint64_t key = site_key(descriptor);
    free(descriptor);
    bool is_weak = is_extern_inline(unit, routine), in_table = unit->counts == COUNTS_IN_TABLE;
    char *name = is_weak ? format_text("__prof_count_%" PRIx64, key)
                         : format_text("__prof_count%zu", unit->count_declarations.count);
    char *text = format_text(
        in_table ? "%s __prof_count %s[2] __attribute__((__section__(\"" COUNT_TABLE_SECTION
                   "\"), __unused__)) = {0, 0x%" PRIx64 "};"
                 : "%s __thread __prof_count %s __attribute__((__tls_model__(\"initial-exec\"), "
                   "__unused__)) = 0x%" PRIx64 ";",
        is_weak ? "__attribute__((__weak__, __visibility__(\"hidden\")))" : "static", name,
        routine->probe == PROBE_COUNT ? (uint64_t)count_tag(key) : 0);
    APPEND(unit->count_declarations, text);
    return in_table ? format_text("%s[__prof_offsets[__prof_own_table.__number]]", name) : name;
}

const char *count_of(struct unit *unit, struct routine *routine)
{
    return routine->count ?: (routine->count = declare_count(unit, routine));
}

struct callees {
    struct routine *conditional[MOST_STEADIED];
    size_t count;
    unsigned budget; /* of routines to look into */
};

/* Returns false if there are too many. Whatever follows a branch is taken to be in it. */
static bool find_conditional(const struct unit *unit, struct span span, bool is_conditional,
                             struct callees *callees)
{
    FOR_EACH_OWN_TOKEN (token, unit, span) {
        const char *at = unit->code + token.start;
        if (token_is(unit, token, "if") && !is_conditional) {
            struct span condition = {token.end, skip_brackets(unit, token.end)};
            if (!find_conditional(unit, condition, false, callees))
                return false;
            token.end = condition.end;
            is_conditional = true;
            continue;
        }
        is_conditional |= *at == '?' || starts_with(at, "&&") || starts_with(at, "||");
        struct routine_matches named = {0};
        if (is_called_name(unit, token))
            named = routines_named(unit, token);
        FOR_EACH (callee, named) {
            size_t known = 0;
            while (known < callees->count && callees->conditional[known] != *callee)
                known++;
            bool is_new = is_conditional && (*callee)->probe == PROBE_COUNT;
            if ((*callee)->probe == PROBE_START_AND_STOP || known < callees->count)
                continue;
            if (!callees->budget-- || (is_new && known == MOST_STEADIED))
                return false;
            if (is_new)
                callees->conditional[callees->count++] = *callee;
            if (!find_conditional(unit, inside_of(*callee), is_conditional, callees))
                return false;
        }
    }
    return true;
}

/* Each trip counts from zero, and adds what came before at its end. Meanwhile that lies in a second
   count, in case the trip never ends; a compiler that sees the whole trip drops this. */
static void steady_loop(struct unit *unit, struct span body, const struct callees *callees)
{
    char *saving = format_text("{"), *moving = format_text("{"), *restoring = format_text("}");
    for (size_t i = 0; i < callees->count; i++) {
        struct routine *callee = callees->conditional[i];
        const char *count = count_of(unit, callee);
        const char *spare =
            callee->spare_count ?: (callee->spare_count = declare_count(unit, callee));
        unsigned number = unit->site_count++;
        saving = format_text("%s__prof_count __prof_saved%u = %s;", saving, number, count);
        moving = format_text("%s += __prof_saved%u; %s = 0;%s", spare, number, count, moving);
        restoring = format_text("%s%s += __prof_saved%u; %s -= __prof_saved%u;", restoring, count,
                                number, spare, number);
    }
    edit_wrap(&unit->edits, end_of_previous_token(unit, body.start), body.end,
              format_text("%s%s", saving, moving), format_text("%s}", restoring));
}

static bool mentions(const struct unit *unit, struct span span, const char *text)
{
    return memmem(unit->text + span.start, span.end - span.start, text, strlen(text));
}

void steady_counts_in_loops(struct unit *unit, struct routine *routine)
{
    /* A table would have to be named in a default(none) directive. */
    if (unit->counts == COUNTS_NOWHERE || !unit->is_optimised || routine->is_barred ||
        may_run_while_compiling(unit, routine) || is_extern_inline(unit, routine) ||
        !mentions(unit, routine->body, "for") ||
        (unit->counts == COUNTS_IN_TABLE && mentions(unit, routine->body, "none")))
        return;
    statement_list statements = parse_statement(unit, routine->body.start);
    for (size_t i = 0, first; i < statements.count; i++) {
        const struct statement *loop = &statements.items[i];
        if (!token_is(unit, next_token(unit, loop->span.start), "for") ||
            !is_light_loop(unit, routine, &statements, i, &first))
            continue;
        struct span body = {statements.items[first].span.start, loop->span.end};
        struct callees callees = {.budget = 16 * MOST_STEADIED};
        if (!span_has_token(unit, body, "break continue return goto switch case throw for while") &&
            !mentions(unit, (struct span){loop->span.start, body.end}, "pragma") &&
            !has_side_doors(unit, &statements, first, loop->after) &&
            !is_in_device_region(unit, body.start) &&
            find_conditional(unit, body, false, &callees) && callees.count)
            steady_loop(unit, body, &callees);
    }
    free(statements.items);
}

static void write_assembly(FILE *out, char *assembly)
{
    char *escaped = escape_for_c(assembly);
    fprintf(out, "__asm__(\"%s\");", escaped);
    free(escaped);
}

static void list_descriptors(const struct unit *unit, enum probe probe, const char *section,
                             FILE *out)
{
    char *text;
    size_t size;
    FILE *list = must(open_memstream(&text, &size));
    FOR_EACH (routine, unit->routines) {
        if (routine->probe != probe)
            continue;
        char *descriptor = routine_descriptor(unit, routine, NULL);
        write_listed_descriptor(list, descriptor);
        free(descriptor);
    }
    fclose(list);
    if (size)
        write_assembly(out,
                       format_text(DESCRIPTOR_LIST_START "%s" DESCRIPTOR_LIST_END, section, text));
    free(text);
}

/* Before the module's other constructors, and after its other destructors. */
#define TABLE_HOOK(kind, name, call)                                            \
    "static __attribute__((" kind "(101), __no_instrument_function__, "         \
    "__no_profile_instrument_function__, __cold__)) void " name "(void) {" call \
    "(&__prof_own_table);}"

void write_counts(const struct unit *unit, FILE *out)
{
    if (unit->counts == COUNTS_IN_TABLE && unit->count_declarations.count) {
        write_assembly(out, must(strdup(COUNT_TABLE_ASSEMBLY)));
        fputs(TABLE_HOOK("__constructor__", "__prof_load", "__prof_add_table")
                  TABLE_HOOK("__destructor__", "__prof_unload", "__prof_remove_table"),
              out);
    }
    FOR_EACH (declaration, unit->count_declarations)
        fputs(*declaration, out);
    list_descriptors(unit, PROBE_COUNT, SITE_COUNTED_SECTION, out);
    list_descriptors(unit, PROBE_LISTED, SITE_UNPROBED_SECTION, out);
}
