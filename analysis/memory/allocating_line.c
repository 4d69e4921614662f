#include "analysis/memory/allocating_line.h"

#include <fnmatch.h>

#include "analysis/symbols/symbols.h"
#include "analysis/views/source_lines.h"

static bool has_suffix(const char *file, const char *pattern)
{
    return !fnmatch(pattern, file, FNM_EXTMATCH | FNM_CASEFOLD);
}

bool is_fortran_source(const char *file)
{
    return has_suffix(file, "*.@(f|for|ftn|fpp|f[0-9][0-9])");
}

/* Each is read once, and lasts until the program ends. */
static const source_lines *lines_of(const char *file)
{
    static LIST_OF(source_lines) files;
    static struct index by_path;
    uint32_t at = index_add(&by_path, hash_text(1, file), files.count);
    return at == files.count ? APPEND(files, read_source(file)) : &files.items[at];
}

static char *read_statement(const struct run *run, struct code_module module, uint64_t key,
                            void *context)
{
    (void)module, (void)key;
    const struct code_frame *frame = context;
    const source_lines *lines = is_source_changed(run, frame->file) ? NULL : lines_of(frame->file);
    if (!lines || !frame->line || frame->line > lines->count)
        return NULL;
    /* Their assignments read like C's, but end with their lines. */
    if (has_suffix(frame->file, "*.@(py|pyx|jl)"))
        return describe_c_statement(&lines->items[frame->line - 1], 1, 1);
    return is_fortran_source(frame->file)
               ? describe_fortran_statement(lines->items, lines->count, frame->line,
                                            has_suffix(frame->file, "*.@(f|for|ftn|fpp|f77)"))
               : describe_c_statement(lines->items, lines->count, frame->line);
}

const char *allocating_line(const struct run *run, struct code_module module,
                            const struct code_frame *frame)
{
    uint64_t key = hash_number(hash_text(1, frame->file), frame->line);
    return saved_answer(run, module, "allocation", key, read_statement, (void *)frame);
}
