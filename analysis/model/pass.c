#include "analysis/model/pass.h"

void visit_threads(struct run *run, const thread_list *threads, const struct visitor *visitors,
                   size_t count)
{
    struct profile profile = {0};
    FOR_EACH (thread, *threads) {
        profile_load(&profile, run, *thread);
        for (size_t i = 0; i < count; i++)
            visitors[i].visit(visitors[i].state, *thread, &profile);
    }
    profile_free(&profile);
}
