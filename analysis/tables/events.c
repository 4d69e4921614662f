/* pprof --events: every atomic event, in total and by call path. */
#include "analysis/tables/analysis.h"

static struct table *add_event_table(struct result *result, const char *key, const char *title,
                                     unsigned path_traits)
{
    return ADD_TABLE(result, key, title, {"count", "Count", UNIT_COUNT, IS_SUM | IS_LEADING},
                     {"min", "Min", UNIT_NUMBER, 0}, {"mean", "Mean", UNIT_NUMBER, 0},
                     {"max", "Max", UNIT_NUMBER, 0}, {"deviation", "Std. dev.", UNIT_NUMBER, 0},
                     {"sum", "Sum", UNIT_NUMBER, IS_SUM}, {"name", "Event", UNIT_TEXT, 0},
                     {"path", "Call path", UNIT_PATH, path_traits});
}

static void add_event(struct table *table, const struct run *run, const struct event *event)
{
    ADD_ROW(table, FIGURE(event->count), FIGURE(event->min), FIGURE(event_mean(event)),
            FIGURE(event->max), FIGURE(event_deviation(event)), FIGURE(event->sum),
            TEXT(run->regions.items[event->region].name), FIGURE(event->context));
}

static void answer_events(const struct question *question, struct result *result)
{
    const struct survey *survey = question->survey;
    if (!survey->merged.events.count) {
        result->lead = copy_text("No event was recorded.");
        return;
    }
    struct table *totals = add_event_table(result, "events", "Atomic events", NOT_IN_TEXT);
    struct table *contexts = add_event_table(result, "contexts", "By call path", 0);
    FOR_EACH (event, survey->merged.event_totals)
        add_event(totals, survey->run, event);
    FOR_EACH (event, survey->merged.events)
        if (event->context != NONE)
            add_event(contexts, survey->run, event);
    sort_table(totals);
    sort_table(contexts);
    result->note =
        copy_text("Each event is in the unit that its name gives, and message sizes are in bytes.");
}

static const struct analysis events = {"events",
                                       "every atomic event, such as loops' trips, by call path",
                                       answer_events, .needs = SURVEY_PATHS};
REGISTER(analysis, events);
