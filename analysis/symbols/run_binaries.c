#include "analysis/symbols/run_binaries.h"

#include <string.h>

run_binary_list run_binaries(struct run *run)
{
    run_binary_list binaries = {0};
    struct index paths = {0}, lists = {0};
    FOR_EACH (process, run->processes) {
        const char *program = process_fact(process, "executable");
        if (index_takes_new_text(&paths, program))
            APPEND(binaries, (struct run_binary){program, true});
        const char *libraries = process_fact(process, "libraries");
        char *rest =
            index_takes_new_text(&lists, libraries) ? run_own(run, copy_text(libraries)) : NULL;
        for (const char *path; (path = strsep(&rest, "\n"));) {
            if (*path && *path != '/')
                path = run_own(run, format_text("%s/%s", process_fact(process, "directory"), path));
            if (index_takes_new_text(&paths, path))
                APPEND(binaries, (struct run_binary){path, false});
        }
    }
    index_free(&paths);
    index_free(&lists);
    return binaries;
}
