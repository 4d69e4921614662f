#include "analysis/readers/reader.h"

#include <dirent.h>

const char *runs_directory(void)
{
    const char *directory = getenv("PROF_DIR");
    return directory && *directory ? directory : "prof-runs";
}

const struct reader *reader_for(const char *path)
{
    FOR_EACH_REGISTERED (reader, reader)
        if (reader->recognises(path))
            return reader;
    return NULL;
}

path_list newest_runs(const char *directory, size_t most)
{
    path_list runs = {0};
    struct dirent **entries;
    int count = scandir(directory, &entries, NULL, alphasort);
    for (int i = count; i-- > 0; free(entries[i])) {
        if (runs.count == most || entries[i]->d_name[0] == '.')
            continue;
        char *path = format_text("%s/%s", directory, entries[i]->d_name);
        if (reader_for(path))
            APPEND(runs, path);
        else
            free(path);
    }
    if (count >= 0)
        free(entries);
    return runs;
}

path_list list_runs(const char *directory)
{
    path_list newest_first = newest_runs(directory, SIZE_MAX), runs = {0};
    while (newest_first.count)
        APPEND(runs, newest_first.items[--newest_first.count]);
    free(newest_first.items);
    return runs;
}
