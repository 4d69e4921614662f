#include "analysis/symbols/jit_places.h"

#include "analysis/support/text.h"
#include "runtime/format/jit_sections.h"

struct places {
    struct index by_key;
    LIST_OF(struct cursor) frames;
};

bool is_jit_module(const char *path)
{
    return !strcmp(path, JAVA_MODULE) || !strcmp(path, JULIA_MODULE);
}

bool is_julia_compiler(const char *path)
{
    return after_any(basename(path), "libjulia-codegen libLLVM");
}

bool is_julia_runtime(const char *path)
{
    return starts_with(basename(path), "libjulia") || !strcmp(basename(path), "julia");
}

bool is_whole_row(const struct region *region, bool is_asleep)
{
    const char *name = region->name;
    return region->kind == KIND_SAMPLE && *name == '(' &&
           (!strcmp(name, ROW_OF_COLLECTOR) || !strcmp(name, ROW_OF_COMPILER) ||
            (!is_asleep && (!strcmp(name, ROW_OF_JAVA) || !strcmp(name, ROW_OF_JULIA))));
}

static struct code_frame read_frame(struct cursor *in)
{
    struct code_frame frame = {.routine = cursor_text(in)};
    frame.file = frame.routine_file = cursor_text(in);
    frame.routine_line = (uint32_t)cursor_number(in);
    frame.line = (uint32_t)cursor_number(in);
    return frame;
}

static const struct places *places_of(struct run *run)
{
    static const char key;
    const struct places *known = run_attachment(run, &key);
    if (known)
        return known;
    struct places *places = run_own(run, NEW_ARRAY(struct places, 1));
    FOR_EACH (process, run->processes) {
        struct cursor in = process_content(process, SECTION_JIT_PLACES);
        for (uint64_t identity = cursor_number(&in); cursor_left(&in);) {
            uint64_t place = cursor_number(&in);
            struct cursor frames = in;
            for (size_t count = cursor_count(&in); count--;)
                read_frame(&in);
            if (!in.failed) {
                index_add(&places->by_key, hash_number(identity, place), places->frames.count);
                APPEND(places->frames, frames);
            }
        }
    }
    run_own(run, places->by_key.slots);
    run_own(run, places->frames.items);
    run_attach(run, &key, places);
    return places;
}

/* Frames outlive their run. */
static const char *lasting(const char *text)
{
    static struct index by_content;
    static text_list texts;
    uint32_t at = index_add(&by_content, hash_text(1, text), texts.count);
    return at == texts.count ? *APPEND(texts, copy_text(text)) : texts.items[at];
}

bool jit_place_frames(struct run *run, struct code_module module, uint64_t place,
                      frame_list *frames)
{
    const struct places *places = places_of(run);
    uint32_t at =
        index_find(&places->by_key, hash_number(strtoull(module.build_id, NULL, 16), place));
    if (at == NONE)
        return false;
    struct cursor in = places->frames.items[at];
    size_t count = cursor_count(&in);
    RESERVE(*frames, frames->count + count);
    frames->count += count;
    for (struct code_frame *frame = frames->items + frames->count;
         frame > frames->items + frames->count - count;) {
        *--frame = read_frame(&in);
        frame->routine = lasting(frame->routine);
        frame->file = frame->routine_file = lasting(frame->file);
    }
    return count;
}
