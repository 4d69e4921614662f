#include "analysis/symbols/unprobed.h"

#include "analysis/symbols/binary.h"
#include "analysis/symbols/run_binaries.h"
#include "runtime/format/site_text.h"

struct search {
    struct run *run;
    struct unprobed_routines found;
    struct index seen; /* descriptors */
};

static void add_descriptor(struct search *search, const char *descriptor)
{
    char *rest = run_own(search->run, copy_text(descriptor + 1));
    const char *name = strsep(&rest, "\t"), *line = strsep(&rest, "\t");
    const char *last_line = strsep(&rest, "\t"), *file = strsep(&rest, "\n");
    if (file)
        APPEND(search->found.routines,
               (struct region){KIND_ROUTINE, name, file, (uint32_t)strtoul(line, NULL, 10),
                               (uint32_t)strtoul(last_line, NULL, 10)});
}

static void search_binary(struct search *search, const char *path)
{
    const char *reason;
    struct binary *binary = binary_of_run(search->run, (struct code_module){path, ""}, &reason);
    if (!binary) {
        APPEND(search->found.problems,
               (char *)run_own(search->run, format_text("%s %s", path, reason)));
        return;
    }
    for (struct cursor in = binary_section(binary, SITE_UNPROBED_SECTION); cursor_left(&in);) {
        const char *descriptor = cursor_text(&in);
        if (index_takes_new_text(&search->seen, descriptor))
            add_descriptor(search, descriptor);
    }
}

static int by_place(const void *left, const void *right)
{
    const struct region *a = left, *b = right;
    return strcmp(a->file, b->file) ?: COMPARE(a->line, b->line);
}

struct unprobed_routines find_unprobed_routines(struct run *run)
{
    struct search search = {.run = run};
    run_binary_list binaries = run_binaries(run);
    FOR_EACH (binary, binaries)
        search_binary(&search, binary->path);
    free(binaries.items);
    SORT(search.found.routines, by_place);
    index_free(&search.seen);
    return search.found;
}
