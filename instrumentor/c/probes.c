#include "instrumentor/c/probes.h"

#include <inttypes.h>
#include <stdlib.h>

#include "instrumentor/c/lexer.h"
#include "instrumentor/descriptor.h"
#include "probe_text.h"

/* Takes over `text`, and returns it fit for the inside of a C or assembler string. */
static char *escape(char *text)
{
    char *escaped = must(malloc(4 * strlen(text) + 1)), *out = escaped;
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < ' ' || *at > '~' || strchr("\"\\?", *at))
            out += sprintf(out, "\\%03o", *at);
        else
            *out++ = (char)*at;
    }
    *out = '\0';
    free(text);
    return escaped;
}

static char *describe(const struct unit *unit, const struct routine *routine, const char *compiler)
{
    const struct source_line *first = line_map_find(&unit->map, routine->name_offset);
    const struct source_line *last = line_map_find(&unit->map, routine->body.end - 1);
    return site_descriptor(SITE_ROUTINE, routine->name, first->file, first->number,
                           last->number > first->number ? last->number : first->number, compiler);
}

/* __label__ and the standard pragmas must come first in their block. */
static bool needs_inner_block(const struct unit *unit, size_t after_brace)
{
    struct span first = next_token(unit, after_brace);
    return token_is(unit, first, "__label__") ||
           memmem(unit->text + after_brace, first.start - after_brace, "pragma", 6);
}

static void insert_probe(struct unit *unit, const struct routine *routine, const char *compiler)
{
    size_t brace_length = unit->code[routine->body.start] == '{' ? 1 : 2; /* or the digraph */
    size_t start = routine->body.start + brace_length;
    bool nested = needs_inner_block(unit, start);
    const char *variant = unit->calls_out ? "" : "_inline";
    char *descriptor = describe(unit, routine, compiler);
    uint64_t key = site_key(descriptor);
    descriptor = escape(descriptor);
    edit_insert(
        &unit->edits, start,
        format_text(
            "const unsigned long __prof_frame __attribute__((__cleanup__(__prof_cleanup%s), "
            "__unused__)) = __prof_enter%s(0x%" PRIx64 "UL, \"%s\");%s%s",
            variant, variant, key, descriptor,
            routine->resumptions.count
                ? "struct __prof_node *volatile __prof_node = __prof_current;"
                : "",
            nested ? "{" : ""));
    free(descriptor);
    if (nested)
        edit_insert(&unit->edits, routine->body.end, format_text("}"));
    FOR_EACH (call, routine->resumptions) {
        edit_insert(&unit->edits, call->start, format_text("__prof_resume("));
        edit_insert(&unit->edits, call->end, format_text(", __prof_node)"));
    }
}

/* The first markers name the file and the directory for the debugger, and must stay first. */
static const struct source_line *line_after_opening(const struct unit *unit)
{
    const struct source_line *line = unit->map.lines.items;
    if (line->is_marker)
        line++;
    if (line->is_marker && ends_with(line[1].file, "//"))
        line++;
    return line;
}

/* All on line 0, which leaves the line table as it was, and as a system header, which is silent. */
static void insert_prelude(struct unit *unit, const char *unprobed)
{
    const struct source_line *line = line_after_opening(unit);
    const struct source_line *position = unit->map.lines.items + unit->map.lines.items->is_marker;
    char *file = escape(must(strdup(position->file)));
    char *list = *unprobed ? format_text("__asm__(\".pushsection " SITE_UNPROBED_SECTION
                                         ",\\\"MS\\\",%%progbits,1\\n%s.popsection\");",
                                         unprobed)
                           : must(strdup(""));
    edit_insert(&unit->edits, line->offset,
                format_text("# 0 \"%s\" 3\n%s%s%s%s\n# %u \"%s\"\n", file,
                            unit->is_cxx ? "extern \"C\" {" : "", PROBE_TEXT,
                            unit->is_cxx ? "}" : "", list, position->number, file));
    free(list);
    free(file);
}

void insert_probes(struct unit *unit)
{
    char *unprobed;
    size_t unprobed_size;
    FILE *list = must(open_memstream(&unprobed, &unprobed_size));
    bool compiler_named = false;
    FOR_EACH (routine, unit->routines) {
        if (routine->is_trivial && !unit->options.all) {
            char *descriptor = escape(escape(describe(unit, routine, NULL)));
            fprintf(list, ".string \\\"%s\\\"\\n", descriptor);
            free(descriptor);
        } else {
            insert_probe(unit, routine,
                         routine->is_main || !compiler_named ? unit->compiler : NULL);
            compiler_named = true;
        }
    }
    fclose(list);
    if (unit->routines.count)
        insert_prelude(unit, unprobed);
    free(unprobed);
}
