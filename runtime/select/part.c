/* PROF_SELECT_FILE: the lists of a selection file, applied to a program that is already built. */
#include <stdio.h>
#include <string.h>

#include "runtime/core/part.h"
#include "runtime/record/call_patterns.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/select/verdict.h"
#include "runtime/system/text.h"

static struct selection_file selection;

/* NULL if the rule can have its effect. */
static const char *why_ineffective(const struct rule *rule)
{
    if (rule->kind == RULE_LOOPS || rule->kind == RULE_TIMER || rule->kind == RULE_PHASE)
        return "loops, timers and phases are placed by a build with --prof-select";
    if (rule->routine.whole && routine_pattern_needs_types(&rule->routine))
        return "a routine's result type is known only to a build with --prof-select";
    return rule->why_ignored;
}

static void report_ineffective(const char *path)
{
    enum {
        MOST_NAMED = 5
    };
    size_t count = 0;
    for (size_t i = 0; i < selection.rule_count; i++) {
        const char *why = why_ineffective(&selection.rules[i]);
        if (why && ++count <= MOST_NAMED)
            profrt_warn_once_per_job("PROF_SELECT_FILE: %s:%u has no effect at run time: %s", path,
                                     selection.rules[i].line, why);
    }
    if (count > MOST_NAMED)
        profrt_warn_once_per_job(
            "PROF_SELECT_FILE: %zu more lines of %s have no effect at run time", count - MOST_NAMED,
            path);
}

static bool start(void)
{
    const char *path = profrt_settings.select_file;
    if (selection_file_read(&selection, path)) {
        report_ineffective(path);
        profrt_selection_has_includes = selection.has_includes;
        return true;
    }
    char place[16] = "";
    if (selection.error_line)
        profrt_format(place, sizeof place, ":%u", selection.error_line);
    profrt_warn_once_per_job("PROF_SELECT_FILE is ignored: %s%s: %s", path, place, selection.error);
    selection_file_free(&selection);
    return false;
}

static bool is_fortran_file(const char *path)
{
    const char *suffix = strrchr(path, '.');
    return suffix && (suffix[1] == 'f' || suffix[1] == 'F' || !strcmp(suffix, ".inc"));
}

static bool excludes(const struct prof_region *region)
{
    struct routine_identity routine = {
        .name = region->name, .file = region->file, .is_fortran = is_fortran_file(region->file)};
    char owner[512];
    switch (region->kind) {
    case KIND_LOOP:
        /* A loop goes with its routine. */
        if (!strncmp(region->name, SITE_LOOP_PREFIX, strlen(SITE_LOOP_PREFIX))) {
            const char *name = region->name + strlen(SITE_LOOP_PREFIX), *end = strrchr(name, ',');
            routine.name = profrt_format(owner, sizeof owner, "%.*s",
                                         (int)(end ? (size_t)(end - name) : strlen(name)), name);
        }
        /* fall through */
    case KIND_ROUTINE:
        return selection_file_judge(&selection, &routine) < VERDICT_ALLOWED;
    case KIND_CALL:
    case KIND_TIMER:
    case KIND_KOKKOS:
    case KIND_MPI:
        return selection_file_judge(&selection, &routine) == VERDICT_EXCLUDED;
    default:
        return false;
    }
}

struct prof_part profrt_part = {.start = start, .excludes = excludes};
