#include "analysis/readers/open.h"

#include "analysis/model/labels.h"
#include "analysis/readers/locate.h"
#include "instrumentor/support/errors.h"

enum {
    MOST_WARNINGS = 5
};

struct run *run_read(const char *path)
{
    const struct reader *reader = reader_for(path);
    if (!reader)
        return NULL;
    struct run *run = run_new(path);
    reader->read(run);
    FOR_EACH_REGISTERED (model_extension, extension)
        if (extension->run_opened && run->threads.count)
            extension->run_opened(run);
    label_run(run);
    return run;
}

static void tell_damage(struct run *run)
{
    size_t first = run->damage_told, count = run->damage.count - first;
    for (size_t i = 0; i < count && i < MOST_WARNINGS; i++)
        warn("%s", run->damage.items[first + i]);
    if (count > MOST_WARNINGS)
        warn("%zu more parts of the run are damaged.", count - MOST_WARNINGS);
    run->damage_told = run->damage.count;
}

struct run *run_open(const char *argument)
{
    char *path = locate_run(argument);
    struct run *run = run_read(path);
    if (!run || !run->threads.count)
        fail("cannot read %s: %s", path,
             run && run->damage.count ? run->damage.items[0] : "it holds no profile");
    free(path);
    tell_damage(run);
    return run;
}

void run_close(struct run *run)
{
    tell_damage(run);
    run_free(run);
}
