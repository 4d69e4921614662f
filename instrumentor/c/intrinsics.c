#include "instrumentor/c/intrinsics.h"

#include "instrumentor/c/lexer.h"

void keep_intrinsics_from_throwing(struct unit *unit)
{
    bool has_cleanup = false;
    FOR_EACH (routine, unit->routines)
        has_cleanup |= routine->probe == PROBE_START_AND_STOP;
    if (!has_cleanup || !unit->is_cxx || !unit->is_optimised || unit->is_portable ||
        unit->module.exists || unit_standard_is(unit, "98 03"))
        return;
    /* The compiler's headers begin a line with the name of each. */
    FOR_EACH (line, unit->map.lines) {
        if (!starts_with(unit->code + line->offset, "_mm") || !ends_with(line->file, "intrin.h") ||
            !unit_is_system(unit, line->offset))
            continue;
        size_t end = skip_brackets(unit, next_token(unit, line->offset).end);
        if (token_is(unit, next_token(unit, end), "{"))
            edit_insert(&unit->edits, end, format_text(" noexcept"));
    }
}
