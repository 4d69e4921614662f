/* The code is Fortran 95, names no intrinsic, and gives every kind. Its procedures are PURE
   subroutines: any procedure may call them, and a compiler may drop or merge only functions. */
#include "instrumentor/fortran/plan.h"

#include <inttypes.h>
#include <stdlib.h>

#include "instrumentor/descriptor.h"
#include "runtime/probe/fortran.h"

#define FRAME "prof0frame"
#define INTEGER_IN "integer(8), intent(in) :: "
#define TEXT_IN "\ncharacter(len=*), intent(in) :: site"

enum procedure {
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
    [ENTER] = {"prof0enter",
               "(frame, key, site)\ninteger(8), intent(out) :: frame\n" INTEGER_IN "key" TEXT_IN},
    [EXIT] = {"prof0exit", "(frame)\n" INTEGER_IN "frame"},
    [OPEN] = {"prof0open", "(key, site)\n" INTEGER_IN "key" TEXT_IN},
    [OPEN_DYNAMIC] = {"prof0opendynamic", "(key, site)\n" INTEGER_IN "key" TEXT_IN},
    [CLOSE] = {"prof0close", "(key)\n" INTEGER_IN "key"},
    [CLOSE_LOOP] = {"prof0closeloop", "(key, trips)\n" INTEGER_IN "key, trips"},
};

static const char *use(struct plan *plan, enum procedure procedure)
{
    plan->procedures_used |= 1U << procedure;
    return procedures[procedure].name;
}

struct site describe_site(struct plan *plan, char kind, const char *name, const char *path,
                          unsigned line, unsigned last_line)
{
    char *descriptor = site_descriptor(kind, name, path, line, last_line > line ? last_line : line,
                                       *plan->compiler);
    *plan->compiler = NULL;
    struct site site = {site_key(descriptor), must(malloc(3 * strlen(descriptor) + 4)), false};
    char *out = stpcpy(site.constant, "'");
    for (const unsigned char *at = (const unsigned char *)descriptor; *at; at++) {
        if (fortran_site_keeps(*at))
            *out++ = (char)*at;
        else
            out += sprintf(out, "%c%02x", FORTRAN_SITE_ESCAPE, *at);
    }
    sprintf(out, "%c'", FORTRAN_SITE_END);
    free(descriptor);
    return site;
}

char *enter_code(struct plan *plan, struct site site)
{
    return format_text("call %s(" FRAME ", %" PRIu64 "_8, %s)\n", use(plan, ENTER), site.key,
                       site.constant);
}

char *exit_code(struct plan *plan)
{
    return format_text("call %s(" FRAME ")\n", use(plan, EXIT));
}

char *open_code(struct plan *plan, struct site site)
{
    return format_text("call %s(%" PRIu64 "_8, %s)\n",
                       use(plan, site.is_dynamic ? OPEN_DYNAMIC : OPEN), site.key, site.constant);
}

char *close_code(struct plan *plan, uint64_t key)
{
    return format_text("call %s(%" PRIu64 "_8)\n", use(plan, CLOSE), key);
}

char *close_loop_code(struct plan *plan, uint64_t key, const char *trips)
{
    return format_text("call %s(%" PRIu64 "_8, %s)\n", use(plan, CLOSE_LOOP), key, trips);
}

void declare_probes(const struct plan *plan)
{
    if (!plan->procedures_used)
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
    if (plan->procedures_used & 1U << ENTER)
        fputs("integer(8) :: " FRAME "\n", out);
    for (unsigned i = 1; i <= plan->counters; i++)
        fprintf(out, "integer(8) :: " COUNTER_FORMAT "\n", i);
    fclose(out);
    prepend_code(&plan->routine->declarations_go_before->changes.ahead, "%s", text);
    free(text);
}
