#include "analysis/waits/tables.h"

#include <math.h>

#include "analysis/analyses/naming.h"
#include "analysis/waits/waits.h"

/* Of all the waiting, or of the run time. */
#define LEAST_SHOWN 0.001
#define LEAST_ASIDE 0.2

static char *lane_name(const struct run *run, const struct waits *waits,
                       const struct process *process, uint32_t thread)
{
    return waits->has_threads ? thread_name(run, &(struct thread){.process = process, thread})
                              : process_name(run, process);
}

char *cause_holders(const struct run *run, const struct waits *waits, const struct cause *cause)
{
    if (cause->threads == 1)
        return lane_name(run, waits, cause->process, cause->thread_number);
    bool is_by_thread = cause->processes == 1;
    char *first = is_by_thread ? lane_name(run, waits, cause->process, cause->thread_number)
                               : process_name(run, cause->process);
    char *text = format_text(
        "%s (%.0f%%) and %s more", first,
        100 * (is_by_thread ? cause->of_thread : cause->of_process) / cause->waiting,
        with_commas((double)(is_by_thread ? cause->threads : cause->processes) - 1).text);
    free(first);
    return text;
}

static void add_causes(struct result *result, const struct run *run, const struct waits *waits,
                       bool shows_all)
{
    unsigned marks = waits->is_traced ? 0 : MARK_ESTIMATE;
    struct table *routines =
        ADD_TABLE(result, "causes", "Causes", {"waiting", "Waiting", UNIT_SECONDS, IS_LEADING},
                  {"share", "Share", UNIT_FRACTION, 0}, {"direct", "Directly", UNIT_SECONDS, 0},
                  {"who", "Late on", UNIT_TEXT, 0}, {"lost", "Lost by each", UNIT_SECONDS, 0},
                  {"region", "Routine", UNIT_REGION, IS_PLACED});
    routines->note =
        "The rest of a cause's waiting was passed on by those that it kept waiting directly.";
    FOR_EACH (cause, waits->routines) {
        if (!cause->matters && !shows_all)
            continue;
        char *who = cause_holders(run, waits, cause);
        ADD_ROW(routines, MARKED(cause->waiting, marks),
                FIGURE(share_of(cause->waiting, waits->waiting)), MARKED(cause->direct, marks),
                TEXT(who), MARKED(cause->lost, marks), FIGURE(cause->routine));
        free(who);
    }
    struct table *paths = ADD_TABLE(
        result, "paths", "Causes by call path", {"waiting", "Waiting", UNIT_SECONDS, IS_LEADING},
        {"who", "Late on", UNIT_TEXT, 0}, {"direct", "Directly", UNIT_SECONDS, 0},
        {"name", "Call path", UNIT_TEXT, 0});
    FOR_EACH (cause, waits->of_paths) {
        if (!cause->matters && !shows_all)
            continue;
        char *who = lane_name(run, waits, cause->process, cause->thread_number);
        ADD_ROW(paths, MARKED(cause->waiting, marks), TEXT(who), MARKED(cause->direct, marks),
                TEXT(cause->path));
        free(who);
    }
}

static void add_places(struct result *result, const struct run *run, const struct waits *waits,
                       bool shows_all)
{
    unsigned marks = waits->is_traced ? 0 : MARK_ESTIMATE;
    struct table *table = ADD_TABLE(
        result, "places", "Where they wait", {"waiting", "Waiting", UNIT_SECONDS, IS_LEADING},
        {"kind", "Kind", UNIT_TEXT, 0}, {"who", "Mostly for", UNIT_TEXT, 0},
        {"file", "Line", UNIT_TEXT, 0}, {"waits", "Waits", UNIT_COUNT, 0},
        {"longest", "Longest", UNIT_SECONDS, 0}, {"region", "Call", UNIT_REGION, 0},
        {"caller", "Called from", UNIT_REGION, IS_CALLER});
    FOR_EACH (place, waits->places) {
        if (place->waiting < LEAST_SHOWN * waits->waiting && !shows_all)
            continue;
        char *name = lane_name(run, waits, place->awaited, place->awaited_thread);
        char *who =
            format_text("%s (%.0f%%)", name, 100 * share_of(place->for_awaited, place->waiting));
        char *line = line_of_call(run, &place->located);
        ADD_ROW(table, MARKED(place->waiting, marks), TEXT(wait_kind_name(place->kind)), TEXT(who),
                TEXT(line ?: ""), FIGURE(round(place->waits)), FIGURE(place->longest),
                FIGURE(place->place.call),
                FIGURE(place->located.kind == KIND_MPI ? place->place.caller : NONE));
        free(name);
        free(who);
        free(line);
    }
}

static void add_critical_path(struct result *result, const struct waits *waits, bool shows_all)
{
    struct table *table = ADD_TABLE(
        result, "critical_path", "Critical path", {"time", "Time", UNIT_SECONDS, IS_LEADING},
        {"share", "Of run", UNIT_FRACTION, 0}, {"region", "Routine", UNIT_REGION, IS_PLACED});
    table->note = "Only work on the critical path holds up the end of the run.";
    FOR_EACH (routine, waits->critical_path)
        if (routine->seconds >= LEAST_SHOWN * waits->run_time || shows_all)
            ADD_ROW(table, MARKED(routine->seconds, waits->is_traced ? 0 : MARK_ESTIMATE),
                    FIGURE(share_of(routine->seconds, waits->run_time)), FIGURE(routine->routine));
}

static char *lead_of(const struct run *run, const struct waits *waits)
{
    double named = 0, overhead = 0;
    FOR_EACH (cause, waits->routines)
        *(cause->matters ? &named : &overhead) +=
            cause->matters || cause->is_overhead ? cause->waiting : 0;
    char *aside =
        waits->unexplained > LEAST_ASIDE * waits->waiting
            ? format_text(" The cause of %.0f%% lies in calls that were not recorded.",
                          100 * waits->unexplained / waits->waiting)
        : overhead > LEAST_ASIDE * waits->waiting
            ? format_text(
                  " MPI or OpenMP itself causes %.0f%%, by letting some go on later than others.",
                  100 * overhead / waits->waiting)
            : copy_text("");
    char *verdict =
        named > 0 ? format_text("The causes below explain %.0f%% of that.%s",
                                100 * named / waits->waiting, aside)
                  : format_text("No routine is seen to cause enough of that to matter.%s", aside);
    free(aside);
    char *lead =
        format_text("%s wait for each other for %s in all, which is %s of their time. %s %s",
                    run->ranks < 2       ? "Threads"
                    : waits->has_threads ? "Ranks and threads"
                                         : "Ranks",
                    as_duration(waits->waiting).text,
                    as_percentage(share_of(waits->waiting, waits->thread_time)).text, verdict,
                    waits->is_traced ? "The figures come from the trace."
                                     : "The figures are estimates; PROF_TRACE=1 makes them exact.");
    free(verdict);
    return lead;
}

struct result waits_result(const struct run *run, const struct waits *waits, bool shows_all)
{
    struct result result = {0};
    FOR_EACH (note, waits->notes) {
        char *longer = format_text("%s%s%s", result.note ?: "", result.note ? " " : "", *note);
        free(result.note);
        result.note = longer;
    }
    if (!waits->is_measured) {
        result.lead =
            copy_text("This run has no record of MPI or OpenMP calls, so no waiting was measured.");
        return result;
    }
    result.lead = lead_of(run, waits);
    add_causes(&result, run, waits, shows_all);
    add_places(&result, run, waits, shows_all);
    add_critical_path(&result, waits, shows_all);
    return result;
}
