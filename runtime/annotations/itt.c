/* A collector for Intel's ITT. Tasks and frames become timers. Each library that uses ITT
   has a table of functions of its own, which it gives us to fill in. */
#include <pthread.h>
#include <stdlib.h>

#include "runtime/api/ranges.h"
#include "runtime/attach/attach.h"
#include "runtime/system/loader.h"

/* The layouts are fixed by ITT. A client makes its own domains and strings until we are loaded. */
struct domain {
    int is_enabled;
    const char *name;
    void *reserved[4];
};

struct string {
    const char *text;
    void *reserved[4];
};

struct id {
    unsigned long long words[3];
};

struct client {
    unsigned char magic[8];
    long versions[3], states[3];
    pthread_mutex_t mutex;
    void *library, *error_handler, *path;
    struct function {
        const char *name;
        void **pointer, *initialiser, *absent;
        int group;
    } * functions;
};

/* Equal texts give one handle. NULL when memory has run out. */
static void *handle_of(struct prof_map *handles, const char *text, size_t size, const char **kept)
{
    const struct prof_name *name = text ? profrt_range_timer(KIND_TIMER, text) : NULL;
    *kept = name ? name->region->name : NULL;
    return name ? profrt_map_obtain(handles, name->key, size) : NULL;
}

static struct domain *domain_create(const char *name)
{
    static struct prof_map domains;
    struct domain *domain = handle_of(&domains, name, sizeof *domain, &name);
    if (domain && !domain->name)
        *domain = (struct domain){.is_enabled = true, .name = name};
    return domain;
}

static struct string *string_handle_create(const char *text)
{
    static struct prof_map strings;
    struct string *string = handle_of(&strings, text, sizeof *string, &text);
    if (string)
        string->text = text;
    return string;
}

static void task_begin(const struct domain *domain, struct id id, struct id parent,
                       const struct string *name)
{
    (void)id, (void)parent;
    profrt_push_range(domain, profrt_range_timer(KIND_TIMER, name ? name->text : domain->name));
}

/* A task that has a function's address for its name goes by its domain's. */
static void task_begin_fn(const struct domain *domain)
{
    profrt_push_range(domain, profrt_range_timer(KIND_TIMER, domain->name));
}

static void task_end(const struct domain *domain)
{
    profrt_pop_range(domain);
}

static void frame_end_v3(const struct domain *domain)
{
    profrt_pop_range(&domain->name);
}

/* Frames do not nest, so one ends where the next begins. */
static void frame_begin_v3(const struct domain *domain)
{
    frame_end_v3(domain);
    profrt_push_range(&domain->name, profrt_range_timer(KIND_TIMER, domain->name));
}

/* NOLINTNEXTLINE(bugprone-reserved-identifier): ITT's name */
void __itt_api_init(struct client *client);
void __itt_api_init(struct client *client)
{
#define OURS(name)                     \
    {                                  \
        "__itt_" #name, (void *)(name) \
    }
    static const struct {
        const char *name;
        void *function;
    } ours[] = {
        OURS(domain_create), OURS(string_handle_create), OURS(task_begin),  OURS(task_begin_fn),
        OURS(task_end),      OURS(frame_begin_v3),       OURS(frame_end_v3)};
    for (const struct function *function = client->functions; function->name; function++) {
        *function->pointer = function->absent;
        for (size_t i = 0; i < sizeof ours / sizeof *ours; i++)
            if (!strcmp(function->name, ours[i].name))
                *function->pointer = ours[i].function;
    }
}

/* A collector that the user has named keeps its place. */
const char *profrt_attach(const char *variable)
{
    return secure_getenv(variable) ? NULL : profrt_part_path("itt");
}
