#include "instrumentor/c/sites.h"

#include <inttypes.h>
#include <stdlib.h>

char *escape_for_c(char *text)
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

static char *describe_span(const struct unit *unit, char kind, const char *name, struct span span,
                           const char *compiler)
{
    const struct source_line *first = line_at(unit, span.start),
                             *last = line_at(unit, span.end - 1);
    return site_descriptor(kind, name, first->file, first->number,
                           last->number > first->number ? last->number : first->number, compiler);
}

char *routine_descriptor(const struct unit *unit, const struct routine *routine,
                         const char *compiler)
{
    struct span extent = {routine->name_offset,
                          routine->try_block.end ? routine->try_block.end : routine->body.end};
    return describe_span(unit, routine->choice.kind, routine->name, extent, compiler);
}

struct site site_of_descriptor(struct unit *unit, char *descriptor)
{
    struct site site = {.key = site_key(descriptor), .number = unit->site_count++};
    descriptor = escape_for_c(descriptor);
    site.arguments = format_text("0x%" PRIx64 "UL, \"%s\"", site.key, descriptor);
    free(descriptor);
    return site;
}

struct site make_site(struct unit *unit, char kind, const char *name, struct span span,
                      const char *compiler)
{
    return site_of_descriptor(unit, describe_span(unit, kind, name, span, compiler));
}

bool may_run_while_compiling(const struct unit *unit, const struct routine *routine)
{
    /* With no flag the standard is the compiler's own, and a cautious unit's may be old. */
    bool may_be_cxx17 = unit->standard ? !is_before_cxx14(unit) && !unit_standard_is(unit, "1y 14")
                                       : !unit->is_cautious;
    return routine->is_constexpr || (routine->is_lambda && may_be_cxx17);
}

char *entry_at_run_time(const struct unit *unit, const struct routine *routine, char *entry)
{
    if (!may_run_while_compiling(unit, routine))
        return entry;
    char *text = format_text("__builtin_is_constant_evaluated() ? 0 : %s", entry);
    free(entry);
    return text;
}

char *entry_text(const struct unit *unit, const struct routine *routine, const char *entry,
                 const struct site *site)
{
    return entry_at_run_time(unit, routine, format_text("%s(%s)", entry, site->arguments));
}

char *frame_text(const struct site *site, const char *cleanup, char *entry)
{
    /* Not const, or C++ would try the initialiser as a constant, and succeed. */
    char *text = format_text(
        "unsigned long __prof_frame%u __attribute__((__cleanup__(%s), __unused__)) = %s;",
        site->number, cleanup, entry);
    free(entry);
    return text;
}
