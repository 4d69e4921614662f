/* The other finders see only totals, and come first. This one tells their findings where the
   waiting is felt, and adds the causes that totals hide: those that move, and any beside the
   largest. */
#include "analysis/waits/findings.h"

#include "analysis/summary/balance.h"
#include "analysis/waits/tables.h"

/* Of a cause's waiting: one thread with less than this is not the only late one. */
#define MOSTLY 0.75
/* Threads that take turns on a CPU delay each other by about this many times what each loses. */
#define WAITING_PER_STARVING 1.5

const struct waits *summary_waits(const struct survey *survey)
{
    return waits_of(survey->run, FROM_QUICK_TRACE, (struct crew){0});
}

/* 0 unless it is worth a finding. */
static double saving_of(const struct survey *survey, const struct cause *cause)
{
    const struct region_total *total = totals_find(&survey->totals, cause->region);
    double awake =
        total ? (total->metrics->exclusive.total - total->asleep) / total->threads : survey->span;
    double own = cause->lost - WAITING_PER_STARVING * survey->starved * awake;
    return cause->matters && !cause->is_overhead && is_notable(survey, own, LEAST_IMBALANCE, true)
               ? cause->lost
               : 0;
}

double time_lost_to_causes(const struct survey *survey)
{
    double lost = 0;
    FOR_EACH (cause, summary_waits(survey)->routines)
        lost += saving_of(survey, cause);
    return lost;
}

static bool path_holds(const struct run *run, const char *path, uint32_t region)
{
    const char *name = region == NONE ? NULL : run->regions.items[region].name;
    size_t length = name ? strlen(name) : 0;
    for (const char *at = path; length && (at = strstr(at, name)); at++)
        if ((at == path || (at - path > 2 && at[-2] == '>')) &&
            (!at[length] || starts_with(at + length, " => ")))
            return true;
    return false;
}

static bool is_about(const struct run *run, const struct finding *finding,
                     const struct cause *cause)
{
    if (!strcmp(finding->kind, "lock-contention"))
        return path_holds(run, cause->path, finding->routine) &&
               (cause->threads > 1 || finding->routine == cause->routine);
    if (!is_listed(finding->kind, IMBALANCE_KIND " " SERIAL_KIND))
        return false;
    if (!strcmp(finding->kind, SERIAL_KIND) && !strcmp(finding->view, "openmp") &&
        (strstr(cause->path, construct_label(OMP_SINGLE)) ||
         strstr(cause->path, construct_label(OMP_MASKED))))
        return true;
    return finding->routine == cause->routine || finding->region == cause->region ||
           (finding->region != NONE && run->regions.items[finding->region].kind == KIND_OPENMP &&
            path_holds(run, cause->path, finding->region));
}

static char *evidence_of(const struct run *run, const struct waits *waits,
                         const struct cause *cause)
{
    char *who = cause_holders(run, waits, cause);
    char *text = format_text("Delays in %s, on %s, cause %s%s of waiting in all.",
                             run->regions.items[cause->routine].name, who,
                             waits->is_traced ? "" : "about ", as_duration(cause->waiting).text);
    free(who);
    return text;
}

/* A lead in a routine that the others overlap with work of their own holds nobody up. */
static bool is_harmless(const struct survey *survey, const struct waits *waits,
                        const struct finding *finding)
{
    if (!is_listed(finding->kind, IMBALANCE_KIND " " SERIAL_KIND) ||
        strcmp(finding->view, "ranks") != 0 ||
        survey->run->regions.items[finding->region].kind != KIND_ROUTINE)
        return false;
    FOR_EACH (cause, waits->routines)
        if (cause->matters && (is_about(survey->run, finding, cause) ||
                               path_holds(survey->run, cause->path, finding->routine)))
            return false;
    return true;
}

static void find(const struct survey *survey, finding_list *findings)
{
    const struct run *run = survey->run;
    const struct waits *waits = summary_waits(survey);
    size_t kept = 0, earlier = findings->count;
    FOR_EACH (cause, waits->routines) {
        double saving = saving_of(survey, cause);
        if (!(saving > 0))
            continue;
        char *evidence = evidence_of(run, waits, cause);
        struct finding *known = findings->items;
        while (known < findings->items + earlier && !is_about(run, known, cause))
            known++;
        if (known < findings->items + earlier) {
            char *both = format_text("%s %s", known->evidence, evidence);
            free(known->evidence);
            free(evidence);
            known->evidence = both;
            continue;
        }
        bool moves = cause->of_thread < MOSTLY * cause->waiting;
        APPEND(*findings,
               (struct finding){
                   IMBALANCE_KIND, IMBALANCE_TITLE, saving, cause->routine, cause->routine,
                   evidence,
                   moves ? "The late one is not always the same. Share the work out by its cost at "
                           "each step, or let the others go on without its result."
                         : "Divide the work by its cost, not by its count, or let the others go on "
                           "without its result.",
                   "waits", .is_wait = true});
    }
    bool has_better = findings->count > earlier;
    FOR_EACH (finding, *findings) {
        if (has_better && is_harmless(survey, waits, finding))
            free(finding->evidence);
        else
            findings->items[kept++] = *finding;
    }
    findings->count = kept;
}

static const struct finder causes_finder = {find};
REGISTER(finder, causes_finder);
