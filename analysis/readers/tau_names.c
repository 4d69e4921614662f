/* From TAU's names, which carry locations, paths and contexts in their text, to regions. */
#include <strings.h>

#include "analysis/readers/tau.h"
#include "analysis/support/text.h"

#define THROTTLED " [THROTTLED]"
#define CONTEXT_MARK " : "

enum {
    MOST_TRIES = 16 /* at splitting one name, which keeps the work linear */
};

static bool has_group(const char *groups, const char *group)
{
    for (const char *at = groups; *(at += strspn(at, "| \""));) {
        size_t length = strcspn(at, "| \"");
        if (length == strlen(group) && !strncasecmp(at, group, length))
            return true;
        at += length;
    }
    return false;
}

static bool is_waiting(const char *name, const char *groups)
{
    /* OPARI's timers, such as "for (barrier enter/exit) [OpenMP location: ...]". */
    if (has_group(groups, "OpenMP") &&
        (strstr(name, "(barrier enter/exit)") || strstr(name, "(critical enter/exit)") ||
         starts_with(name, "taskwait") || after_any(name, "omp_set_lock omp_set_nest_lock")))
        return true;
    static const char *const prefixes[] = {
        "OpenMP_Sync_Region",   "OpenMP_Mutex_Acquire", "OpenMP_WAIT",
        "OpenMP_IDLE",          "OpenMP_BARRIER",       "pthread_join",
        "pthread_barrier_wait", "pthread_cond_wait",    "pthread_cond_timedwait"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(name, prefixes[i]))
            return true;
    return false;
}

static enum region_kind kind_of(const char *name, const char *groups)
{
    if (starts_with(name, TAU_ROOT))
        return KIND_ROOT;
    const char *stated = strstr(groups, TAU_KIND_GROUP);
    for (enum region_kind kind = KIND_ROUTINE; stated && kind < KIND_COUNT; kind++)
        if (kind != KIND_EVENT &&
            has_group(stated + strlen(TAU_KIND_GROUP), region_kind_name(kind)))
            return kind;
    bool is_located = strstr(name, " [{");
    /* Throttling replaces the groups, and users put their own routines in TAU_IO. */
    return has_group(groups, "TAU_PHASE")                                ? KIND_PHASE
           : *name == '[' && strstr(groups, "TAU_")                      ? KIND_SAMPLE
           : has_group(groups, "TAU_PARAM")                              ? KIND_TIMER
           : starts_with(name, "Loop: ")                                 ? KIND_LOOP
           : !is_located && starts_with(name, "MPI_")                    ? KIND_MPI
           : has_group(groups, "MPI")                                    ? KIND_MPI
           : is_waiting(name, groups)                                    ? KIND_WAIT
           : starts_with(name, "OpenMP_") || has_group(groups, "OpenMP") ? KIND_OPENMP
           : is_located                                                  ? KIND_ROUTINE
           : has_group(groups, "TAU_IO") && strstr(name, "()")           ? KIND_IO
                                                                         : KIND_TIMER;
}

uint32_t tau_intern(struct tau_labels *labels, const char *text, const char *groups)
{
    uint32_t label = index_add(&labels->by_text, hash_text(!groups, text), labels->all.count);
    if (label == labels->all.count)
        APPEND(labels->all, (struct tau_label){.text = copy_text(text),
                                               .length = strlen(text),
                                               .next = NONE,
                                               .kind = groups ? kind_of(text, groups) : KIND_EVENT,
                                               .throttled_region = NONE});
    return label;
}

struct naming {
    struct run *run;
    struct tau_labels *labels;
    struct index timers, throttled; /* from trimmed texts to regions */
};

static char *trim(char *text)
{
    char *end = strchr(text, '\0');
    while (end > text && end[-1] == ' ')
        *--end = '\0';
    return text;
}

/* NAME [{FILE} {LINE,COLUMN}-{LINE,COLUMN}] TYPE, where the lines may be shorter or absent. */
static uint32_t add_region(struct run *run, const char *text, enum region_kind kind)
{
    char *name = run_own(run, copy_text(text));
    struct region region = {kind, name, "", 0, 0};
    char *start = strstr(name, " [{"), *end = start ? strstr(start, "}]") : NULL;
    if (end) {
        *end = '\0';
        char *lines = strstr(start, "} {"), *last = lines ? strstr(lines, "}-{") : NULL;
        if (lines) {
            region.line = (uint32_t)strtoul(lines + 3, NULL, 10);
            region.last_line = last ? (uint32_t)strtoul(last + 3, NULL, 10) : region.line;
            *lines = '\0';
        }
        region.file = run_own(run, copy_text(start + 3));
        memmove(start, end + 2, strlen(end + 2) + 1);
    }
    trim(name);
    return run_add_region(run, region);
}

static uint32_t timer_region(struct naming *naming, const char *text, enum region_kind kind)
{
    uint64_t key = hash_text(0, text);
    uint32_t region = index_find(&naming->timers, key);
    return region != NONE ? region
                          : index_add(&naming->timers, key, add_region(naming->run, text, kind));
}

static void resolve_timer(struct naming *naming, struct tau_label *label)
{
    label->region = timer_region(naming, trim(label->text), label->kind);
    if (ends_with(label->text, THROTTLED)) {
        label->text[strlen(label->text) - strlen(THROTTLED)] = '\0';
        index_add(&naming->throttled, hash_text(0, trim(label->text)), label->region);
    }
}

/* Throttling overwrites a timer's type, but paths keep the name as it was. Shortens the text. */
static uint32_t throttled_region(const struct naming *naming, char *text)
{
    for (int tries = 0; tries < MOST_TRIES && naming->throttled.count; tries++) {
        uint32_t region = index_find(&naming->throttled, hash_text(0, trim(text)));
        char *space = strrchr(text, ' ');
        if (region != NONE || !space)
            return region;
        *space = '\0';
    }
    return NONE;
}

static void resolve_path(struct naming *naming, struct tau_label *label, char *path)
{
    struct tau_labels *labels = naming->labels;
    label->first_step = (uint32_t)labels->steps.count;
    for (char *step = path, *arrow = path; arrow; label->depth++) {
        if ((arrow = strstr(step, TAU_ARROW)))
            *arrow = '\0';
        uint32_t region = timer_region(naming, trim(step), kind_of(step, ""));
        APPEND(labels->steps, region);
        label->without_last = label->whole;
        label->whole = tau_path_key(label->whole, region);
        if (label->depth)
            label->without_first = tau_path_key(label->without_first, region);
        if (arrow)
            step = arrow + strlen(TAU_ARROW);
        else
            label->throttled_region = throttled_region(naming, step);
    }
    const uint32_t *steps = labels->steps.items + label->first_step;
    label->region = steps[label->depth - 1];
    for (uint32_t i = 0; i + 1 < label->depth; i++)
        label->is_recursive |= steps[i] == label->region;
}

/* Users' own names may hold the mark too, so what follows it must be a path or a known timer. */
static char *find_context(const struct naming *naming, char *text)
{
    char *mark = trim(text), *last = NULL;
    for (int tries = 0; tries < MOST_TRIES && (mark = strstr(mark, CONTEXT_MARK)); tries++) {
        char *path = mark + strlen(CONTEXT_MARK), *arrow = strstr(path, TAU_ARROW);
        char *first = must(strndup(path, arrow ? (size_t)(arrow - path) : strlen(path)));
        bool is_known = index_find(&naming->timers, hash_text(0, trim(first))) != NONE;
        free(first);
        if (is_known)
            return mark;
        last = arrow ? mark : last;
        mark = path;
    }
    return last;
}

static void resolve_event(struct naming *naming, struct tau_label *label)
{
    char *mark = find_context(naming, label->text);
    if (mark) {
        *mark = '\0';
        resolve_path(naming, label, mark + strlen(CONTEXT_MARK));
    }
    const char *name = run_own(naming->run, copy_text(trim(label->text)));
    label->region = run_add_region(naming->run, (struct region){KIND_EVENT, name, "", 0, 0});
}

void tau_resolve_labels(struct run *run, struct tau_labels *labels)
{
    struct naming naming = {.run = run, .labels = labels};
    FOR_EACH (label, labels->all) {
        label->region = NONE;
        if (label->kind != KIND_EVENT && !strstr(label->text, TAU_ARROW))
            resolve_timer(&naming, label);
    }
    FOR_EACH (label, labels->all) {
        if (label->kind == KIND_EVENT)
            resolve_event(&naming, label);
        else if (label->region == NONE)
            resolve_path(&naming, label, label->text);
        free(label->text);
        label->text = NULL;
    }
    labels->stand_in_root = timer_region(&naming, TAU_ROOT, KIND_ROOT);
    index_free(&naming.timers);
    index_free(&naming.throttled);
    index_free(&labels->by_text);
    run_own(run, labels->all.items);
    run_own(run, labels->steps.items);
}
