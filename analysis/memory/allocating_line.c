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

static bool is_script(const char *file)
{
    return has_suffix(file, "*.@(py|pyx|jl)");
}

/* Each is read once, and lasts until the program ends. */
static const source_lines *lines_of(const char *file)
{
    static LIST_OF(source_lines) files;
    static struct index by_path;
    uint32_t at = index_add(&by_path, hash_text(1, file), files.count);
    return at == files.count ? APPEND(files, read_source(file)) : &files.items[at];
}

struct wanted {
    const char *file;
    uint32_t line;
    const char *routine; /* if only its arguments are wanted */
};

static char *read_statement(const struct run *run, struct code_module module, uint64_t key,
                            void *context)
{
    (void)module, (void)key;
    const struct wanted *at = context;
    const source_lines *lines = is_source_changed(run, at->file) ? NULL : lines_of(at->file);
    if (!lines || !at->line || at->line > lines->count)
        return NULL;
    if (at->routine)
        return describe_c_arguments(lines->items, lines->count, at->line, at->routine);
    /* Their assignments read like C's, but end with their lines. */
    if (is_script(at->file))
        return describe_c_statement(&lines->items[at->line - 1], 1, 1);
    return is_fortran_source(at->file)
               ? describe_fortran_statement(lines->items, lines->count, at->line,
                                            has_suffix(at->file, "*.@(f|for|ftn|fpp|f77)"))
               : describe_c_statement(lines->items, lines->count, at->line);
}

const char *allocating_line(const struct run *run, struct code_module module,
                            const struct code_frame *frame)
{
    uint64_t key = hash_number(hash_text(1, frame->file), frame->line);
    return saved_answer(run, module, "allocation", key, read_statement,
                        &(struct wanted){frame->file, frame->line, NULL});
}

const char *arguments_on_line(const struct run *run, struct code_module module, const char *file,
                              uint32_t line, const char *routine)
{
    if (!line || is_fortran_source(file) || is_script(file))
        return "";
    uint64_t key = hash_text(hash_number(hash_text(1, file), line), routine);
    const char *answer = saved_answer(run, module, "arguments", key, read_statement,
                                      &(struct wanted){file, line, routine});
    return answer + (*answer != '\0');
}
