/* Loads a collector as ITT's static library does, and marks two frames of three tasks. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

struct id {
    unsigned long long words[3];
};

static void *(*new_domain)(const char *), *(*new_string)(const char *);
static void (*task_begin)(void *, struct id, struct id, void *), (*task_end)(void *);
static void (*frame_begin)(void *, void *), (*frame_end)(void *, void *), (*other)(void) = abort;

static struct function {
    const char *name;
    void *pointer, *initialiser, *absent;
    int group;
} functions[] = {
    {"__itt_domain_create", &new_domain},   {"__itt_string_handle_create", &new_string},
    {"__itt_task_begin", &task_begin},      {"__itt_task_end", &task_end},
    {"__itt_frame_begin_v3", &frame_begin}, {"__itt_frame_end_v3", &frame_end},
    {"__itt_thread_ignore", &other},        {0}};

static struct {
    long head[7];
    pthread_mutex_t mutex;
    void *library, *handler, *path;
    struct function *functions;
} global = {.functions = functions};

int main(void)
{
    const char *collector = getenv("INTEL_LIBITTNOTIFY64");
    if (!collector)
        return 0;
    ((void (*)(void *, int))dlsym(dlopen(collector, RTLD_LAZY), "__itt_api_init"))(&global, -1);
    void *domain = new_domain("app");
    for (int frame = 0; frame < 2; frame++) {
        frame_begin(domain, NULL);
        for (int task = 0; task < 3; task++) {
            task_begin(domain, (struct id){0}, (struct id){0}, new_string("solve"));
            task_end(domain);
        }
    }
    frame_end(domain, NULL);
    return other || domain != new_domain("app") || !*(int *)domain;
}
