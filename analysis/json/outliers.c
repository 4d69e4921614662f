#include <math.h>

#include "analysis/analyses/naming.h"
#include "analysis/json/comparisons.h"
#include "analysis/json/model.h"

static json_t *traits_json(const struct run *run, const struct traits *traits, bool has_usual)
{
    json_t *array = must(json_array());
    for (const struct trait *trait = traits->items; trait < traits->items + traits->count; trait++)
        json_array_append_new(array,
                              JSON_ADD(run_region_json(run, trait->region),
                                       {"amount", json_figure(trait->amount)},
                                       {"usual", json_figure(has_usual ? trait->usual : NAN)}));
    return array;
}

static json_t *named_thread_json(const struct run *run, const struct thread *thread)
{
    return JSON_ADD(thread_json(thread), {"name", json_text_taken(thread_name(run, thread))},
                    {"index", json_figure((double)(thread - run->threads.items))});
}

static json_t *class_json(const struct run *run, const struct thread_class *class, bool is_first)
{
    return JSON_OF({"size", json_figure((double)class->members.count)},
                   {"description", json_text_taken(thread_list_text(run, &class->members))},
                   {"exemplar", named_thread_json(run, class->exemplar)},
                   {"radius", json_figure(class->radius)},
                   {"routines", traits_json(run, &class->traits, !is_first)},
                   {"members", JSON_EACH(member, class->members, thread_json(*member))});
}

json_t *outliers_json(const struct run *run, const struct outliers *outliers)
{
    return JSON_OF(
        {"metric", json_text(run->metrics.items[outliers->yardstick.metric].name)},
        {"threads", json_figure((double)outliers->thread_count)},
        {"classes", JSON_EACH(class, outliers->classes,
                              class_json(run, class, class == outliers->classes.items))},
        {"outliers",
         JSON_EACH(outlier, outliers->outliers,
                   JSON_ADD(named_thread_json(run, outlier->thread),
                            {"distance", json_figure(outlier->distance)},
                            {"nearest_class", json_figure((double)outlier->nearest_class)},
                            {"routines", traits_json(run, &outlier->traits, true)}))});
}
