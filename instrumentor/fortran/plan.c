/* Apart from counts, the code is Fortran 95, names no intrinsic, and gives every kind. Its
   procedures are PURE subroutines: any procedure may call them, and a compiler may drop or merge
   only functions. */
#include "instrumentor/fortran/plan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "instrumentor/descriptor.h"

#define FRAME "prof0frame"
#define COUNT "prof0own%%count"
#define KEY "%" PRIu64 "_8"
#define INTEGER_IN "integer(8), intent(in) :: "
#define TEXT_IN "\ncharacter(len=*), intent(in) :: site"

enum procedure {
    START,
    ENTER,
    EXIT,
    OPEN,
    OPEN_DYNAMIC,
    CLOSE,
    CLOSE_LOOP
};

static const struct {
    const char *name, *interface;
} procedures[] = {
    [START] = {"prof0start",
               "(frame, count, key, site)\ninteger(8), intent(inout) :: frame, count\n" INTEGER_IN
               "key" TEXT_IN},
    [ENTER] = {"prof0enter",
               "(frame, key, site)\ninteger(8), intent(out) :: frame\n" INTEGER_IN "key" TEXT_IN},
    [EXIT] = {"prof0exit", "(frame)\n" INTEGER_IN "frame"},
    [OPEN] = {"prof0open", "(key, site)\n" INTEGER_IN "key" TEXT_IN},
    [OPEN_DYNAMIC] = {"prof0opendynamic", "(key, site)\n" INTEGER_IN "key" TEXT_IN},
    [CLOSE] = {"prof0close", "(key)\n" INTEGER_IN "key"},
    [CLOSE_LOOP] = {"prof0closeloop", "(key, trips)\n" INTEGER_IN "key, trips"},
};

static bool is_in_module(const struct scope *scope)
{
    while (scope && scope->kind != SCOPE_MODULE)
        scope = scope->host;
    return scope;
}

/* gfortran notes in a module file that a procedure calls an external one, unless the call is in a
   BLOCK. That must not come first: after an OpenMP directive it would be taken for the whole
   construct, and gfortran's front end neither checks nor optimises a procedure that starts with
   one. */
static char *call(struct plan *plan, enum procedure procedure, char *arguments)
{
    const struct dialect *dialect = &plan->source->dialect;
    bool hides = dialect->is_gnu && is_in_module(plan->routine) && allows_blocks(dialect);
    plan->procedures_used |= 1U << procedure;
    char *lines = format_text("%s%scall %s(%s)\n%s", hides ? "continue\nblock\n" : "",
                              procedure == EXIT ? "if (" FRAME " /= 0) " : "",
                              procedures[procedure].name, arguments, hides ? "end block\n" : "");
    free(arguments);
    return lines;
}

struct site describe_site(struct plan *plan, char kind, const char *name, const char *path,
                          unsigned line, unsigned last_line)
{
    char *descriptor = site_descriptor(kind, name, path, line, last_line > line ? last_line : line,
                                       *plan->compiler);
    *plan->compiler = NULL;
    char *spelled = spell_for_fortran(descriptor);
    struct site site = {site_key(descriptor), format_text("'%s'", spelled), false};
    free(spelled);
    free(descriptor);
    return site;
}

/* flang copies a constant argument to the stack at each call, but not a substring of one whose
   bound it finds to be constant only later. Within a parallel region, DEFAULT(NONE) would
   reject that bound's name. */
static char *call_with_site(struct plan *plan, enum procedure procedure, const char *leading,
                            struct site site)
{
    const struct dialect *dialect = &plan->source->dialect;
    bool avoids_copy =
        dialect->is_flang && (procedure == ENTER || !(dialect->has_openmp || dialect->has_openacc));
    char *lines = call(plan, procedure,
                       format_text("%s" KEY ", %s%s", leading, site.key, site.constant,
                                   avoids_copy ? "(prof0first:)" : ""));
    if (avoids_copy) {
        prepend_code(&lines, "associate (prof0first => 1)\n");
        append_code(&lines, "end associate\n");
    }
    return lines;
}

/* The statements know the count as COUNT. */
static char *with_count(struct plan *plan, const char *count, const char *statements)
{
    plan->has_counts = true;
    return format_text("continue\nblock\nuse prof0probes\nintrinsic transfer\n"
                       "type(prof0pointer) :: prof0own\n"
                       "prof0own = transfer(prof0address(%s), prof0own)\n%send block\n",
                       count, statements);
}

char *count_code(struct plan *plan, const char *count)
{
    return with_count(plan, count, format_text(COUNT " = " COUNT " + 1\n"));
}

char *enter_code(struct plan *plan, struct site site)
{
    const char *count = add_count(plan->preface, 0);
    if (!count)
        return call_with_site(plan, ENTER, FRAME ", ", site);
    plan->procedures_used |= 1U << START;
    /* Within the BLOCK, setting the frame would show in the module file as a side effect. */
    return format_text(
        FRAME " = 0\n%s",
        with_count(plan, count,
                   format_text(COUNT " = " COUNT " - 1\nif (" COUNT " < 0) "
                                     "call prof0start(" FRAME ", " COUNT ", " KEY ", %s)\n",
                               site.key, site.constant)));
}

char *exit_code(struct plan *plan)
{
    return call(plan, EXIT, format_text(FRAME));
}

char *open_code(struct plan *plan, struct site site)
{
    return call_with_site(plan, site.is_dynamic ? OPEN_DYNAMIC : OPEN, "", site);
}

char *close_code(struct plan *plan, uint64_t key)
{
    return call(plan, CLOSE, format_text(KEY, key));
}

char *close_loop_code(struct plan *plan, uint64_t key, const char *trips)
{
    return call(plan, CLOSE_LOOP, format_text(KEY ", %s", key, trips));
}

char *new_variable(struct plan *plan, const char *type)
{
    char *name = format_text("prof0local%zu", plan->variables.count + 1);
    APPEND(plan->variables, format_text("%s :: %s\n", type, name));
    return name;
}

/* A call shows if no BLOCK can hide it, and a BLOCK around the user's statements hides their calls.
   The order in which a module file lists what its module uses depends on how many names came
   earlier in the source. */
static bool alters_modules(const struct plan *plan)
{
    bool shows = !allows_blocks(&plan->source->dialect);
    FOR_EACH (region, plan->regions)
        shows |= region->ending != NULL;
    return (shows && is_in_module(plan->routine)) ||
           plan->routine->heading->index < plan->source->last_using_module;
}

void declare_probes(const struct plan *plan)
{
    if (plan->procedures_used || plan->has_counts)
        plan->source->alters_modules |= plan->source->dialect.is_gnu && alters_modules(plan);
    if (!plan->procedures_used && !plan->variables.count)
        return;
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fputs("interface\n", out);
    for (unsigned i = 0; i < COUNT_OF(procedures); i++)
        if (plan->procedures_used & 1U << i)
            fprintf(out, "pure subroutine %s%s\nend subroutine\n", procedures[i].name,
                    procedures[i].interface);
    fputs("end interface\n", out);
    if (plan->procedures_used & (1U << START | 1U << ENTER))
        fputs("integer(8) :: " FRAME "\n", out);
    FOR_EACH (declaration, plan->variables)
        fputs(*declaration, out);
    fclose(out);
    prepend_code(&plan->routine->declarations_go_before->changes.ahead, "%s", text);
    free(text);
}
