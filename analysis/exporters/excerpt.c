#include "analysis/exporters/excerpt.h"

#include "analysis/exporters/directory.h"
#include "analysis/readers/locate.h"
#include "analysis/readers/tau.h"
#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"

static void put_block(FILE *out, enum block_type type, struct cursor payload)
{
    struct block_header header = format_block_header(type, payload.next, cursor_left(&payload));
    fwrite(&header, sizeof header, 1, out);
    fwrite(payload.next, 1, header.size, out);
}

static void copy_records(const struct run *run, const struct index *identities,
                         const char *directory)
{
    char *path = format_text("%s/excerpt" FORMAT_SUFFIX, directory);
    FILE *out = output_open(path);
    struct file_header header = format_file_header();
    fwrite(&header, sizeof header, 1, out);
    const struct glossary *shared = NULL;
    FOR_EACH (process, run->processes) {
        if (index_find(identities, process->identity) == NONE)
            continue;
        if (process->shared && process->shared != shared)
            put_block(out, BLOCK_SHARED, (shared = process->shared)->record);
        put_block(out, BLOCK_PROCESS, process->own.record);
    }
    put_block(out, BLOCK_END, cursor_over("", 0));
    output_close(out, path);
    free(path);
}

size_t write_excerpt(const struct run *run, const thread_list *threads, const char *directory)
{
    if (reader_for(directory))
        fail("%s already holds a run", directory);
    make_directory(directory);
    struct index identities = {0};
    FOR_EACH (thread, *threads)
        index_add(&identities, (*thread)->process->identity, 0);
    if (run->load == tau_load_thread)
        tau_copy_processes(run, &identities, directory);
    else
        copy_records(run, &identities, directory);
    size_t count = identities.count;
    index_free(&identities);
    return count;
}
