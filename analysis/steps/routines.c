#include "analysis/steps/routines.h"

#include <math.h>

#include "analysis/model/path_text.h"
#include "analysis/summary/evidence.h"

enum {
    LEAST_FOR_SHARES = 3, /* fewer samples stand only for their own time */
    LONGEST_PATH = 4,
};

/* A timed node with the untimed ones below it, whose time only samples can divide. */
struct group {
    uint32_t top;
    double seconds, sampled;
    size_t samples;
    bool is_divided;
};

typedef LIST_OF(struct group) group_list;

static struct step_routine *routine_for(struct step_routines *routines, uint32_t region)
{
    FOR_EACH (routine, routines->list)
        if (routine->region == region)
            return routine;
    return APPEND(routines->list, (struct step_routine){.region = region});
}

static void add_time(struct step_routines *routines, struct step_routine part)
{
    struct step_routine *routine = routine_for(routines, part.region);
    routine->seconds += part.seconds;
    routine->is_estimate |= part.is_estimate;
    if (part.seconds > routine->heaviest) {
        routine->heaviest = part.seconds;
        routine->node = part.node;
        routine->frame = part.frame;
    }
}

static struct group *group_of(group_list *groups, const struct profile *profile, uint32_t node)
{
    while (node && profile->nodes.items[node].flags & NODE_UNTIMED)
        node = profile->nodes.items[node].parent;
    FOR_EACH (group, *groups)
        if (group->top == node)
            return group;
    return APPEND(*groups, (struct group){.top = node});
}

static bool is_waiting(const struct run *run, const struct node *node)
{
    enum activity activity = kind_activity(run->regions.items[node->region].kind);
    return activity == ACTIVITY_MPI || activity == ACTIVITY_WAIT;
}

bool has_few_samples(const struct stretch *stretch)
{
    struct cursor in = stretch->content;
    skip_pairs(&in);
    return cursor_number(&in) < LEAST_FOR_SHARES;
}

void add_stretch(struct step_routines *routines, const struct thread_paths *paths,
                 const struct stretch *stretch, double factor)
{
    const struct profile *profile = &paths->profile;
    const struct node *nodes = profile->nodes.items;
    if (!stretch->count || !profile->nodes.count)
        return;
    routines->steps += factor * (double)stretch->count;
    struct cursor in = stretch->content;
    group_list groups = {0};
    for (size_t count = cursor_count(&in); count--;) {
        uint64_t node = cursor_number(&in);
        double seconds = stretch->seconds * (double)cursor_number(&in) / WHOLE_STRETCH;
        if (node < profile->nodes.count)
            group_of(&groups, profile, (uint32_t)node)->seconds += seconds;
    }
    past_sample_list samples = {0};
    read_past_samples(&in, &samples);
    LIST_OF(struct step_routine) seen = {0};
    call_path path = {0};
    FOR_EACH (sample, samples) {
        const struct stack_frame *frame = frame_of(paths, sample);
        if (!frame)
            continue;
        uint32_t region = trace_call_path(&path, paths, frame->probe, frame);
        struct group *group = group_of(&groups, profile, frame->probe);
        routines->seen += sample->lacks_processor || is_waiting(paths->run, &nodes[frame->probe])
                              ? 0
                              : factor * sample->seconds;
        if (routines->is_by_node && group->top)
            continue;
        group->samples++;
        group->sampled += sample->seconds;
        group->is_divided |= region != nodes[group->top].region;
        APPEND(seen, (struct step_routine){region, sample->seconds, .node = frame->probe,
                                           .frame = frame});
    }
    FOR_EACH (part, seen) {
        const struct group *group = group_of(&groups, profile, part->node);
        double scale = group->seconds / group->sampled;
        /* The root of a program without probes has no time of its own to keep. */
        bool keeps_rest = group->samples < LEAST_FOR_SHARES && group->top;
        part->seconds *= factor * (keeps_rest ? fmin(1, scale) : scale);
        part->is_estimate = group->is_divided;
        if (group->sampled > 0 && group->seconds > 0)
            add_time(routines, *part);
    }
    FOR_EACH (group, groups) {
        double rest = group->seconds - group->sampled;
        if (rest > 0 && (group->sampled <= 0 || (group->samples < LEAST_FOR_SHARES && group->top)))
            add_time(routines,
                     (struct step_routine){nodes[group->top].region, factor * rest,
                                           .is_estimate = group->is_divided, .node = group->top});
    }
    free(groups.items);
    free(samples.items);
    free(seen.items);
    free(path.items);
}

static void make_mean(struct step_routines *routines)
{
    if (routines->steps <= 0)
        return;
    FOR_EACH (routine, routines->list)
        routine->seconds = fmax(0, routine->seconds / routines->steps);
    routines->seen = fmax(0, routines->seen / routines->steps);
    routines->steps = 1;
}

static double excess_of(const struct step_routine *routine)
{
    return routine->seconds - (isnan(routine->usual) ? 0 : routine->usual);
}

static int by_excess(const void *left, const void *right)
{
    return COMPARE(excess_of(right), excess_of(left));
}

void compare_routines(struct step_routines *routines, struct step_routines *usual)
{
    make_mean(routines);
    make_mean(usual);
    FOR_EACH (routine, routines->list)
        routine->usual = usual->steps > 0 ? routine_for(usual, routine->region)->seconds : NAN;
    SORT(routines->list, by_excess);
}

char *routine_path(const struct thread_paths *paths, const struct step_routine *routine)
{
    call_path path = {0};
    trace_call_path(&path, paths, routine->node, routine->frame);
    LIST_OF(const char *) names = {0};
    for (size_t i = path.count; i--;)
        if (path.items[i].region != NONE)
            APPEND(names, path.items[i].name);
    if (!names.count)
        APPEND(names, paths->run->regions.items[routine->region].name);
    if (names.count > LONGEST_PATH) {
        names.items[LONGEST_PATH] = "...";
        names.count = LONGEST_PATH + 1;
    }
    char *whole = joined_path(names.items, names.count), *text = brief_path(whole);
    free(whole);
    free(names.items);
    free(path.items);
    return text;
}

uint32_t users_routine(const struct thread_paths *paths, const struct step_routine *routine)
{
    call_path path = {0};
    trace_call_path(&path, paths, routine->node, routine->frame);
    uint32_t found = NONE;
    FOR_EACH (step, path)
        if (step->region != NONE && is_users_routine(paths->run, step->region))
            found = step->region;
    free(path.items);
    return found != NONE ? found : routine_around(paths->run, &paths->profile, routine->node);
}
