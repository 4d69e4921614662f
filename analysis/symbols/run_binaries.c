#include "analysis/symbols/run_binaries.h"

#include <string.h>

static bool is_new(struct index *seen, const char *text)
{
    size_t count = seen->count;
    return *text && index_add(seen, hash_text(1, text), count) == count;
}

run_binary_list run_binaries(struct run *run)
{
    run_binary_list binaries = {0};
    struct index paths = {0}, lists = {0};
    FOR_EACH (process, run->processes) {
        const char *program = process_fact(process, "executable");
        if (is_new(&paths, program))
            APPEND(binaries, (struct run_binary){program, true});
        const char *libraries = process_fact(process, "libraries");
        char *rest = is_new(&lists, libraries) ? run_own(run, copy_text(libraries)) : NULL;
        for (const char *path; (path = strsep(&rest, "\n"));) {
            if (*path && *path != '/')
                path = run_own(run, format_text("%s/%s", process_fact(process, "directory"), path));
            if (is_new(&paths, path))
                APPEND(binaries, (struct run_binary){path, false});
        }
    }
    index_free(&paths);
    index_free(&lists);
    return binaries;
}
