/* instrument-c [OPTION...] <PREPROCESSED >REWRITTEN
   On failure it says why, in one line on stderr. On success, stderr holds notes for the user. */
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "instrumentor/c/calls.h"
#include "instrumentor/c/choice.h"
#include "instrumentor/c/counts.h"
#include "instrumentor/c/fallthrough.h"
#include "instrumentor/c/intrinsics.h"
#include "instrumentor/c/layout.h"
#include "instrumentor/c/loops.h"
#include "instrumentor/c/parser.h"
#include "instrumentor/c/pragma_macros.h"
#include "instrumentor/c/probes.h"
#include "instrumentor/c/protocol.h"
#include "instrumentor/c/ranges.h"
#include "instrumentor/c/recovery.h"
#include "instrumentor/c/routines.h"
#include "instrumentor/c/sites.h"
#include "instrumentor/c/watches.h"
#include "instrumentor/support/files.h"

static bool checks_layout, has_macros;
static const char *input_name;

static void read_argument(struct unit *unit, const char *word)
{
    if (!strcmp(word, "--c++"))
        unit->is_cxx = true;
    else if (!strcmp(word, "--count-table"))
        unit->counts = COUNTS_IN_TABLE;
    else if (!strcmp(word, "--no-counts"))
        unit->counts = COUNTS_NOWHERE;
    else if (!strcmp(word, "--no-branches"))
        unit->avoids_branches = true;
    else if (!strcmp(word, "--optimised"))
        unit->is_optimised = true;
    else if (!strcmp(word, "--lto"))
        unit->has_lto = true;
    else if (!strcmp(word, "--fma"))
        unit->has_fma = true;
    else if (!strcmp(word, "--portable"))
        unit->is_portable = true;
    else if (!strcmp(word, "--cautious"))
        unit->is_cautious = true;
    else if (!strcmp(word, "--watched"))
        unit->is_watched = true;
    else if (!strcmp(word, "--openmp"))
        unit->has_openmp = true;
    else if (!strcmp(word, "--check-layout"))
        checks_layout = true;
    else if (!strcmp(word, "--with-macros"))
        has_macros = true;
    else if (starts_with(word, "--compiler="))
        unit->compiler = strchr(word, '=') + 1;
    else if (starts_with(word, "--name="))
        input_name = strchr(word, '=') + 1;
    else if (starts_with(word, "--vendor="))
        unit->vendor_directory = strchr(word, '=') + 1;
    else if (starts_with(word, "-std="))
        unit->standard = word;
    else
        probe_options_apply(&unit->options, word);
}

static void read_text(struct unit *unit)
{
    if (!(unit->text = read_file("-", &unit->size)))
        fail("cannot read the preprocessed text: %s", strerror(errno));
    if (input_name && !starts_with(unit->text, "# ") && strlen(unit->text) == unit->size) {
        unit->text =
            format_text("# 1 \"%s\"\n%s", escape_for_c(must(strdup(input_name))), unit->text);
        unit->size = strlen(unit->text);
    }
    unit->map = line_map_read(unit->text, unit->size);
}

/* What was asked for in a routine that cannot take it. */
static void report_left_out(const struct unit *unit, const struct routine *routine)
{
    if (routine->choice.is_excluded || unit->is_cautious)
        return;
    const struct source_line *line = line_at(unit, routine->name_offset);
    const char *why = routine->is_barred      ? "the routine is device code, or cannot hold a probe"
                      : routine->timer_effect ? "the routine starts or stops a manual timer"
                                              : "the routine does not leave by an ordinary return";
    if (routine->choice.is_named && routine->probe != PROBE_START_AND_STOP)
        report_untimed(line->file, line->number, routine->name, why);
    if (takes_inner_probes(unit, routine))
        return;
    if (routine->choice.loop_depth && routine->has_long_loop)
        report_untimed(line->file, line->number, format_text("a loop in %s", routine->name), why);
    if (unit->selection.call_patterns.count)
        report_calls(unit, routine, why);
}

/* Returns whether the layout of any body is in doubt. */
static bool look_into_bodies(struct unit *unit)
{
    bool is_in_doubt = false;
    FOR_EACH (routine, unit->routines) {
        report_left_out(unit, routine);
        bool takes_probes = takes_inner_probes(unit, routine);
        bool has_loops = takes_probes && routine->choice.loop_depth;
        bool needs_check = checks_layout && !is_in_doubt;
        statement_list statements = {0};
        if (has_loops || needs_check)
            statements = parse_statement(unit, routine->body.start);
        if (has_loops)
            probe_loops(unit, routine, &statements);
        if (takes_probes && unit->is_watched)
            mark_watches(unit, routine);
        if (takes_probes && unit->selection.call_patterns.count)
            probe_calls(unit, routine);
        if (!has_loops)
            steady_counts_in_loops(unit, routine);
        is_in_doubt |= needs_check && layout_is_in_doubt(unit, &statements);
        free(statements.items);
    }
    return is_in_doubt;
}

int main(int argc, char **argv)
{
    /* The heap of libclang's own thread would grow a page at a time. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_TOP_PAD, 16 << 20);
    static struct unit unit;
    for (int i = 1; i < argc; i++)
        read_argument(&unit, argv[i]);
    unit.selection = selection_load(&unit.options);
    read_text(&unit);
    if (has_macros)
        define_macros_for_pragmas(&unit);
    else if (!input_name && pragmas_need_macros(&unit))
        _exit(STATUS_NEEDS_MACROS);
    unit_parse(&unit);
    if (unit.is_cautious || unit.module.exists || unit.is_watched)
        unit.counts = COUNTS_NOWHERE;
    find_routines(&unit);
    if (unit.errors.count)
        recover_routines(&unit);
    index_routines(&unit);
    choose_routines(&unit);
    if (unit.options.select_file)
        probe_ranges(&unit);
    bool is_in_doubt = look_into_bodies(&unit);
    if (unit.is_watched)
        expose_builtins(&unit);
    insert_probes(&unit);
    keep_intrinsics_from_throwing(&unit);
    insert_prelude(&unit);
    restore_fallthrough_comments(&unit);
    edits_apply(&unit.edits, unit.text, unit.size, stdout);
    output_close(stdout, NULL);
    _exit(is_in_doubt ? STATUS_LAYOUT_IN_DOUBT : 0); /* LLVM's destructors take milliseconds */
}
