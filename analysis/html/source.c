/* Source files, the samples on their lines, and the place of a crash. */
#include <math.h>
#include <strings.h>
#include <sys/stat.h>

#include "analysis/analyses/crash.h"
#include "analysis/html/page.h"
#include "analysis/sampling/hot_code.h"
#include "analysis/support/text.h"
#include "instrumentor/support/files.h"

enum {
    SOURCE_BYTES = 8000000, /* in all; they deflate to about a quarter */
    MOST_FRAMES = 200
};

struct source_file {
    const char *name;
    double weight;
};

struct source_files {
    LIST_OF(struct source_file) list;
    struct index by_name;
};

/* A profile can name any file, and a report gets passed on, so only source is ever copied. */
static bool is_named_like_source(const char *name)
{
    static const char *const endings[] = {
        "c",   "h",   "i",    "cc",  "cp",  "cpp", "cxx", "c++", "hh",  "hpp", "hxx",
        "h++", "tcc", "tpp",  "txx", "ipp", "inl", "inc", "def", "cu",  "cuh", "cuf",
        "hip", "f",   "for",  "ftn", "fpp", "f77", "f90", "f95", "f03", "f08", "f18",
        "fi",  "fh",  "fypp", "h90", "y",   "l",   "s",   "pyx", "rs",  "go"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < COUNT_OF(endings); i++)
        if (!strcasecmp(dot + 1, endings[i]))
            return true;
    return false;
}

static void weigh(struct source_files *files, const char *name, double weight)
{
    if (!name || !*name)
        return;
    uint32_t position = index_add(&files->by_name, hash_text(1, name), files->list.count);
    if (position == files->list.count)
        APPEND(files->list, (struct source_file){name, 0});
    files->list.items[position].weight += weight;
}

static int by_weight(const void *left, const void *right)
{
    const struct source_file *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strcmp(a->name, b->name);
}

/* NULL if it is not text. */
static json_t *text_json(const char *path)
{
    size_t size;
    char *text = read_regular_file(path, &size);
    json_t *json = text && strlen(text) == size ? json_text(text) : NULL;
    free(text);
    return json;
}

/* {name, text, changed}, or {name, absence} with the reason. */
static json_t *file_json(const struct page *page, const char *name, size_t *room)
{
    const struct run *run = page->run;
    const char *directory = run_fact(run, "directory");
    char *given =
        *name == '/' || !*directory ? copy_text(name) : format_text("%s/%s", directory, name);
    char *path = realpath(given, NULL);
    struct stat status = {0};
    json_t *text = NULL;
    const char *absence = page->request->omits_source ? "The source was left out of this report."
                          : !path || stat(path, &status)
                              ? "The file was not found when the report was written."
                          : !is_named_like_source(path) ? "The file is not named like source code."
                          : (size_t)status.st_size > *room ? "The file did not fit in the report."
                          : !(text = text_json(path))      ? "The file could not be read as text."
                                                           : NULL;
    *room -= text ? (size_t)status.st_size : 0;
    double start = run->processes.items->start;
    free(given);
    free(path);
    return JSON_OF({"name", json_text(relative_to_run(run, name))}, {"text", text},
                   {"absence", json_text(absence)},
                   {"changed", json_boolean(text && start > 0 && modified_time(&status) > start)});
}

static json_t *gather_files(struct page *page)
{
    struct source_files files = {0};
    struct crash crash = find_crash(page->run);
    struct hot_code code = find_hot_code(page->run, &page->all.survey.threads);
    FOR_EACH (frame, crash.frames)
        weigh(&files, frame->file, INFINITY);
    FOR_EACH (line, code.lines)
        weigh(&files, line->file, line->running);
    FOR_EACH (total, page->all.survey.totals.regions)
        weigh(&files, page->run->regions.items[total->region].file,
              total->metrics[0].exclusive.total);
    SORT(files.list, by_weight);
    size_t room = SOURCE_BYTES;
    json_t *array =
        files.list.count ? JSON_EACH(file, files.list, file_json(page, file->name, &room)) : NULL;
    hot_code_free(&code);
    crash_free(&crash);
    index_free(&files.by_name);
    free(files.list.items);
    return array;
}

static json_t *lines_json(struct page *page, const struct page_scope *scope)
{
    struct hot_code code = find_hot_code(page->run, &scope->survey.threads);
    /* A line is a small row, and a program has many. */
    __typeof__(code.lines) lines = FIRST_OF(code.lines, 10 * scope->most_rows);
    json_t *json =
        !lines.count
            ? NULL
            : JSON_OF({"file",
                       JSON_EACH(line, lines, json_text(relative_to_run(page->run, line->file)))},
                      {"line", JSON_COLUMN(line, lines, line->line)},
                      {"exclusive", JSON_COLUMN(line, lines, line->running)},
                      {"inclusive", JSON_COLUMN(line, lines, line->inclusive)},
                      {"left_out", json_figure((double)(code.lines.count - lines.count))});
    hot_code_free(&code);
    return json;
}

static json_t *gather_lines(struct page *page)
{
    return page_by_scope(page, lines_json);
}

static json_t *frame_json(const struct run *run, const struct crash_frame *frame)
{
    return JSON_OF({"routine", json_text(frame->routine)},
                   {"file", json_text(frame->file ? relative_to_run(run, frame->file) : "")},
                   {"line", json_figure(frame->line)},
                   {"is_definition", json_boolean(frame->is_definition)},
                   {"repeats", json_figure(frame->repeats)});
}

static json_t *gather_crash(struct page *page)
{
    struct crash crash = find_crash(page->run);
    json_t *json = !crash.process
                       ? NULL
                       : JSON_OF({"description", json_text(crash.description)},
                                 {"frames", JSON_EACH(frame, FIRST_OF(crash.frames, MOST_FRAMES),
                                                      frame_json(page->run, frame))});
    crash_free(&crash);
    return json;
}

static const struct page_section files_section = {"files", .gather = gather_files};
static const struct page_section lines_section = {"lines", .gather = gather_lines};
static const struct page_section crash_section = {"crash", .gather = gather_crash};
REGISTER(page_section, files_section);
REGISTER(page_section, lines_section);
REGISTER(page_section, crash_section);
