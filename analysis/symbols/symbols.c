/* A build id names the same code in every run, so one table of places serves all the runs that a
   command opens. The file that a run keeps is a copy of that table; see doc/format/sampling.md. */
#include "analysis/symbols/symbols.h"

#include <stdio.h>
#include <unistd.h>

#include "analysis/support/text.h"
#include "analysis/symbols/binary.h"
#include "analysis/symbols/jit_map.h"
#include "analysis/symbols/jit_places.h"
#include "instrumentor/support/files.h"
#include "runtime/format/hash.h"
#include "runtime/format/python_sections.h"
#include "runtime/format/sample_sections.h"
#include "runtime/format/writer.h"

#define NAMES_FILE "code-names"
#define NAMES_MAGIC "prof code names 1"

struct entry {
    uint64_t key;
    struct code_place place;
    bool is_from_binary; /* and so worth saving */
    uint64_t run;        /* the last to have a use for it */
};

static LIST_OF(struct entry) entries;
static struct index entry_by_key;

static uint64_t unsaved_run;

static uint64_t key_of(const struct run *run)
{
    return hash_text(1, run->path);
}

static struct entry *add_entry(struct entry entry)
{
    uint32_t at = index_add(&entry_by_key, entry.key, entries.count);
    if (at == entries.count)
        APPEND(entries, entry);
    else
        free((void *)entry.place.frames);
    return &entries.items[at];
}

static void read_entries(struct cursor *in, uint64_t run)
{
    LIST_OF(const char *) texts = {0};
    for (size_t count = cursor_count(in); count--;)
        APPEND(texts, cursor_text(in));
    while (cursor_left(in) && texts.count) {
        struct entry entry = {.is_from_binary = true};
        cursor_bytes(in, &entry.key, sizeof entry.key);
        entry.place.is_named = cursor_number(in);
        size_t count = entry.place.frame_count = cursor_count(in);
        struct code_frame *frames = NEW_ARRAY(struct code_frame, count);
        for (struct code_frame *frame = frames; frame < frames + count; frame++) {
            frame->routine = texts.items[cursor_index(in, texts.count)];
            frame->routine_file = texts.items[cursor_index(in, texts.count)];
            frame->file = texts.items[cursor_index(in, texts.count)];
            frame->routine_line = (uint32_t)cursor_number(in);
            frame->line = (uint32_t)cursor_number(in);
        }
        entry.place.frames = frames;
        if (count && !in->failed)
            add_entry(entry)->run = run;
        else
            free(frames);
    }
    free(texts.items);
}

/* A damaged file is passed over, since the binaries may still answer. */
static void load_saved_names(const struct run *run)
{
    static struct index loaded_runs;
    static LIST_OF(char *) files;
    size_t known = loaded_runs.count, size;
    if (index_add(&loaded_runs, key_of(run), known) != known)
        return;
    char *path = format_text("%s/" NAMES_FILE, run->path), *bytes = read_regular_file(path, &size);
    free(path);
    if (!bytes)
        return;
    struct cursor in = cursor_over(*APPEND(files, bytes), size);
    bool is_ours = !strcmp(cursor_text(&in), NAMES_MAGIC);
    uint32_t checksum;
    cursor_bytes(&in, &checksum, sizeof checksum);
    if (is_ours && checksum == format_checksum(in.next, cursor_left(&in)))
        read_entries(&in, key_of(run));
}

static void note_lost_names(struct run *run, const char *path, const char *reason)
{
    char *sentence = format_text("%s %s, so its routines have no names.", path, reason);
    FOR_EACH (known, run->damage) {
        if (!strcmp(*known, sentence)) {
            free(sentence);
            return;
        }
    }
    APPEND(run->damage, sentence);
}

static bool is_generated(struct code_module module)
{
    return is_jit_map(module.path) || is_jit_module(module.path);
}

static struct entry look_up(struct run *run, struct code_module module, uint64_t offset,
                            uint64_t key)
{
    const char *reason = NULL;
    struct binary *binary = is_generated(module) ? NULL : binary_of_run(run, module, &reason);
    struct entry entry = {.key = key, .is_from_binary = binary};
    frame_list frames = {0};
    if (is_jit_module(module.path) && jit_place_frames(run, module, offset, &frames)) {
        entry.place.is_named = true;
    } else if (is_generated(module)) {
        const char *name = is_jit_map(module.path) ? jit_routine(run, module.path, offset) : NULL;
        entry.is_from_binary = entry.place.is_named = name;
        APPEND(frames, (struct code_frame){.routine = name ? name : "(generated code)",
                                           .routine_file = "",
                                           .file = ""});
    } else if (binary) {
        entry.place.is_named = binary_frames(binary, offset, &frames);
    } else {
        note_lost_names(run, module.path, reason);
        char *name = format_text("%s+0x%llx", basename(module.path), (unsigned long long)offset);
        APPEND(frames, (struct code_frame){.routine = name, .routine_file = "", .file = ""});
    }
    entry.place.frames = must(reallocarray(frames.items, frames.count, sizeof *frames.items));
    entry.place.frame_count = frames.count;
    return entry;
}

static uint64_t key_in_module(const struct run *run, struct code_module module, uint64_t number)
{
    uint64_t key = hash_number(hash_text(hash_text(1, module.path), module.build_id), number);
    return !*module.build_id && run->processes.count
               ? hash_number(key, run->processes.items->identity)
               : key;
}

static struct entry *known_entry(const struct run *run, uint64_t key)
{
    load_saved_names(run);
    uint32_t at = index_find(&entry_by_key, key);
    return at == NONE ? NULL : &entries.items[at];
}

static struct code_place use_entry(const struct run *run, struct entry *entry)
{
    if (entry->run != key_of(run) && entry->is_from_binary)
        unsaved_run = entry->run = key_of(run);
    return entry->place;
}

struct code_place find_code(struct run *run, struct code_module module, uint64_t offset)
{
    uint64_t key = key_in_module(run, module, offset);
    return use_entry(run, known_entry(run, key) ?: add_entry(look_up(run, module, offset, key)));
}

const char *saved_answer(const struct run *run, struct code_module module, const char *topic,
                         uint64_t number,
                         char *(*answer)(const struct run *, struct code_module, uint64_t, void *),
                         void *context)
{
    uint64_t key = hash_text(key_in_module(run, module, number), topic);
    struct entry *entry = known_entry(run, key);
    if (!entry) {
        const char *text = answer(run, module, number, context);
        struct code_frame *frame = NEW_ARRAY(struct code_frame, 0);
        *frame = (struct code_frame){.routine = text ?: "", .routine_file = "", .file = ""};
        entry = add_entry((struct entry){key, {frame, 1, true}, .is_from_binary = text});
    }
    return use_entry(run, entry).frames->routine;
}

static char *ask_for_callee(const struct run *run, struct code_module module, uint64_t offset,
                            void *context)
{
    (void)context;
    struct binary *binary = binary_of_run(run, module, &(const char *){NULL});
    return binary ? binary_callee(binary, offset) : NULL;
}

const char *find_callee(const struct run *run, struct code_module module, uint64_t offset)
{
    return saved_answer(run, module, "callee", offset, ask_for_callee, NULL);
}

static char *ask_for_variables(const struct run *run, struct code_module module, uint64_t number,
                               void *context)
{
    (void)number, (void)context;
    struct binary *binary = binary_of_run(run, module, &(const char *){NULL});
    return binary ? binary_variables(binary) : NULL;
}

const char *find_variables(const struct run *run, struct code_module module)
{
    return saved_answer(run, module, "variables", 0, ask_for_variables, NULL);
}

struct text_table {
    struct index numbers;
    struct writer out;
};

static void put_text_number(struct writer *out, struct text_table *texts, const char *text)
{
    size_t count = texts->numbers.count;
    uint32_t number = index_add(&texts->numbers, hash_text(1, text), count);
    if (number == count)
        format_put_text(&texts->out, text);
    format_put_number(out, number);
}

static void encode_entries(struct writer *out, uint64_t run)
{
    struct text_table texts = {0};
    struct writer places = {0};
    FOR_EACH (entry, entries) {
        if (entry->run != run)
            continue;
        format_put_bytes(&places, &entry->key, sizeof entry->key);
        format_put_number(&places, entry->place.is_named);
        format_put_number(&places, entry->place.frame_count);
        for (size_t i = 0; i < entry->place.frame_count; i++) {
            const struct code_frame *frame = &entry->place.frames[i];
            put_text_number(&places, &texts, frame->routine);
            put_text_number(&places, &texts, frame->routine_file);
            put_text_number(&places, &texts, frame->file);
            format_put_number(&places, frame->routine_line);
            format_put_number(&places, frame->line);
        }
    }
    if (places.size) {
        format_put_number(out, texts.numbers.count);
        format_put_bytes(out, texts.out.bytes, texts.out.size);
        format_put_bytes(out, places.bytes, places.size);
    }
    out->failed |= texts.out.failed || places.failed;
    format_writer_free(&texts.out);
    format_writer_free(&places);
    index_free(&texts.numbers);
}

static bool write_names(const char *path, const struct writer *content)
{
    struct writer file = {0};
    uint32_t checksum = format_checksum(content->bytes, content->size);
    format_put_text(&file, NAMES_MAGIC);
    format_put_bytes(&file, &checksum, sizeof checksum);
    format_put_bytes(&file, content->bytes, content->size);
    bool is_written = !file.failed && replace_file(path, file.bytes, file.size);
    format_writer_free(&file);
    return is_written;
}

/* A run that goes on will have more samples to name. */
static void remove_kept_binaries(const struct run *run)
{
    FOR_EACH (process, run->processes)
        if (process->state == STATE_RUNNING || process->state == STATE_FINALIZED)
            return;
    FOR_EACH (process, run->processes) {
        struct cursor in = process_content(process, SECTION_COUNTED_MODULES);
        for (; process->rank <= 0 && cursor_left(&in); cursor_text(&in)) {
            char *path = format_text(KEPT_BINARY_FORMAT, run->path, text_key(cursor_text(&in)));
            unlink(path);
            free(path);
        }
    }
}

void save_code_names(const struct run *run)
{
    if (unsaved_run != key_of(run))
        return;
    unsaved_run = 0;
    struct writer content = {0};
    encode_entries(&content, key_of(run));
    char *path = format_text("%s/" NAMES_FILE, run->path);
    if (content.size && !content.failed && write_names(path, &content))
        remove_kept_binaries(run);
    free(path);
    format_writer_free(&content);
}

const char *why_no_lines(struct run *run, struct code_module module)
{
    if (!strcmp(module.path, PYTHON_MODULE))
        return "stands for the interpreter's own work";
    const char *reason = "is generated code";
    struct binary *binary = is_generated(module) ? NULL : binary_of_run(run, module, &reason);
    return binary ? binary_why_no_lines(binary) : reason;
}

bool is_module_of_prof(const char *path)
{
    const char *name = basename(path);
    return starts_with(name, "libprof.") || starts_with(name, "libprof-") ||
           (strstr(path, "/lib/prof/") && ends_with(name, ".so"));
}
