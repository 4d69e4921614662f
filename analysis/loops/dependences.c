#include "analysis/loops/dependences.h"

#include <math.h>
#include <string.h>

#include "analysis/support/text.h"

/* To start and join a team of threads. */
#define TEAM_SECONDS 2e-6
/* Of a plain build, on average. It stands in for the times that hooks have distorted. */
#define ACCESS_SECONDS 0.3e-9

const char *dependence_name(enum dependence dependence)
{
    return (const char *[]){"unknown", "independent", "reduction", "carried"}[dependence];
}

const char *use_kind_name(enum use_kind kind)
{
    static const char *const names[128] = {[USE_FLOW] = "flow",
                                           [USE_ANTI] = "anti",
                                           [USE_OUTPUT] = "output",
                                           [USE_SCRATCH] = "output",
                                           [USE_PRIVATE] = "private",
                                           [USE_FIRSTPRIVATE] = "firstprivate",
                                           [USE_LASTPRIVATE] = "lastprivate",
                                           [USE_REDUCTION] = "reduction",
                                           [USE_SHARED_REDUCTION] = "reduction",
                                           [USE_IO] = "I/O",
                                           [USE_STATE] = "state"};
    return names[kind % COUNT_OF(names)] ?: "unseen";
}

bool is_carried_use(const struct variable_use *use)
{
    return is_listed(use_kind_name(use->kind), "flow anti output I/O state");
}

bool needs_own_copy(const struct variable_use *use)
{
    return use->kind == USE_SCRATCH || ends_with(use_kind_name(use->kind), "private");
}

static bool is_fortran(const char *file)
{
    const char *suffix = strrchr(basename(file), '.');
    return suffix && (suffix[1] == 'f' || suffix[1] == 'F');
}

const char *operation_name(enum operation operation, const char *file)
{
    static const char *const names[][OPERATIONS] = {
        {"", "+", "*", "max", "min", "&", "|", "^", "&&", "||"},
        {"", "+", "*", "max", "min", "iand", "ior", "ieor", ".and.", ".or."}};
    return names[is_fortran(file)][operation];
}

static const struct variable_use *find_use(const struct watched_loop *seen, enum use_kind kind,
                                           const char *name)
{
    FOR_EACH (use, seen->uses)
        if (use->kind == kind && (!name || !strcmp(use->name, name)))
            return use;
    return NULL;
}

static char *line_text(const struct watched_loop *seen, struct code_line place)
{
    return strcmp(basename(place.file), basename(seen->file)) != 0
               ? format_text("%s:%u", basename(place.file), place.line)
               : format_text("line %u", place.line);
}

static char *distance_text(const struct variable_use *use)
{
    return use->farthest > use->distance
               ? format_text("distance %s to %s", with_commas((double)use->distance).text,
                             with_commas((double)use->farthest).text)
               : format_text("distance %s", with_commas((double)use->distance).text);
}

/* NULL for a use that a clause takes care of. */
static char *explanation_of(const struct watched_loop *seen, const struct variable_use *use)
{
    char *from = line_text(seen, use->from), *to = line_text(seen, use->to),
         *distance = distance_text(use);
    const char *name = *use->name ? use->name : "memory with no name";
    char *text = NULL;
    if (use->kind == USE_SCRATCH)
        text = format_text(
            "output dependence on %s, written at %s: each trip writes it before it reads it, "
            "so a copy for each thread may free the loop. No clause can safely give one; "
            "make it local to the trip, or threadprivate",
            name, use->from.line ? from : "a routine that it calls");
    else if (use->kind == USE_FLOW || use->kind == USE_ANTI || use->kind == USE_OUTPUT)
        text = format_text("%s dependence on %s, %s: %s at %s, then %s at %s",
                           use_kind_name(use->kind), name, distance,
                           use->kind == USE_ANTI ? "read" : "written", from,
                           use->kind == USE_FLOW ? "read" : "overwritten", to);
    else if (use->kind == USE_SHARED_REDUCTION)
        text = format_text(
            "several trips update one element of %s (%s) at %s, and no reduction clause can "
            "name it. Make each update of it atomic, or give each thread its own copy",
            name, operation_name(use->operation, seen->file), to);
    else if (use->kind == USE_IO)
        text = format_text("it does I/O or communication, by %s at %s", use->name, from);
    else if (use->kind == USE_STATE)
        text = format_text("it calls %s at %s, which keeps a state from call to call", use->name,
                           from);
    else if (use->kind == USE_DOUBTFUL)
        text = format_text("%s changes %s, in too few of the watched trips to show whether one "
                           "depends on another",
                           from, name);
    else if (!strcmp(use_kind_name(use->kind), "unseen"))
        text = format_text("it calls %s at %s, which was not built with --prof-dependences",
                           *use->name ? use->name : "a routine through a pointer", from);
    free(from);
    free(to);
    free(distance);
    return text;
}

static char *explanation_of_shape(const struct watched_loop *seen, bool is_carried)
{
    switch (seen->shape) {
    case SHAPE_COUNTED:
        return NULL;
    case SHAPE_UNUSUAL:
        return is_carried
                   ? NULL
                   : copy_text("before it can take a directive, write it as a plain counted loop");
    case SHAPE_LABELLED:
        return is_carried
                   ? NULL
                   : copy_text(
                         "before it can take a directive, move its label to a CONTINUE above it");
    case SHAPE_CONCURRENT:
        return is_carried ? copy_text("DO CONCURRENT promises that there is no such dependence")
                          : NULL;
    case SHAPE_OPEN_ENDED:
        return is_carried
                   ? NULL
                   : copy_text("control dependence: each trip decides whether there is another");
    case SHAPE_EXITS:
        return format_text("control dependence: a trip may leave the loop at line %u",
                           seen->shape_line);
    case SHAPE_ARRAY:
    case SHAPE_ARRAY_REDUCTION:
        return copy_text("it is an array statement; for threads, write it as a DO loop");
    case SHAPE_ASSEMBLY:
        return format_text("the assembly at line %u cannot be watched", seen->shape_line);
    default:
        return copy_text("its statements could not be followed");
    }
}

/* Entries may differ, so that one needs a variable to be private and another reduces it. */
static bool has_clashing_clauses(const struct watched_loop *seen)
{
    FOR_EACH (use, seen->uses)
        FOR_EACH (other, seen->uses)
            if (use->kind == USE_REDUCTION && other != use && !strcmp(use->name, other->name))
                return true;
    return false;
}

static void judge_level(struct loop_level *level)
{
    const struct watched_loop *seen = level->seen;
    if (!seen) {
        APPEND(level->explanations,
               copy_text("it was not watched: it never ran, it is parallel already, "
                         "or its file has no hooks"));
        return;
    }
    bool is_carried = false, is_hidden = false, reduces = seen->shape == SHAPE_ARRAY_REDUCTION;
    FOR_EACH (use, seen->uses) {
        is_carried |= is_carried_use(use);
        if (is_carried_use(use) && *use->name)
            APPEND(level->explanations, explanation_of(seen, use));
    }
    FOR_EACH (use, seen->uses) {
        char *explanation =
            (is_carried_use(use) && *use->name) || (is_carried && use->kind == USE_DOUBTFUL)
                ? NULL
                : explanation_of(seen, use);
        if (explanation)
            APPEND(level->explanations, explanation);
        is_hidden |= !strcmp(use_kind_name(use->kind), "unseen");
        reduces |= use->kind == USE_REDUCTION || use->kind == USE_SHARED_REDUCTION;
    }
    char *of_shape = explanation_of_shape(seen, is_carried);
    if (of_shape)
        APPEND(level->explanations, of_shape);
    bool is_statement = seen->shape == SHAPE_ARRAY || seen->shape == SHAPE_ARRAY_REDUCTION;
    if (is_carried || seen->shape == SHAPE_EXITS || seen->shape == SHAPE_OPEN_ENDED)
        level->dependence = DEPENDENCE_CARRIED;
    else if (is_hidden || seen->shape == SHAPE_ASSEMBLY || seen->shape == SHAPE_UNREADABLE)
        level->dependence = DEPENDENCE_UNKNOWN;
    else if (seen->is_incomplete || has_clashing_clauses(seen))
        APPEND(level->explanations, copy_text("it uses its variables in too many ways to tell"));
    else if (!is_statement && !seen->compared_entries)
        APPEND(level->explanations,
               copy_text(!seen->trips && seen->whole_trips ? "the run ended within its first entry"
                         : seen->cut_trips && seen->trips > seen->watched_entries
                             ? "its trips are too long to watch whole; raise PROF_WATCH"
                             : "no entry that was watched made two trips"));
    else
        level->dependence = reduces ? DEPENDENCE_REDUCTION : DEPENDENCE_INDEPENDENT;
}

static void put_clause(FILE *out, const struct watched_loop *seen, enum use_kind kind,
                       enum operation operation)
{
    bool is_open = false;
    FOR_EACH (use, seen->uses) {
        if (use->kind != kind || use->operation != operation ||
            (kind == USE_PRIVATE && (find_use(seen, USE_FIRSTPRIVATE, use->name) ||
                                     find_use(seen, USE_LASTPRIVATE, use->name))))
            continue;
        if (is_open)
            fprintf(out, ", %s", use->name);
        else
            fprintf(out, " %s(%s%s%s", use_kind_name(kind), operation_name(operation, seen->file),
                    operation ? ":" : "", use->name);
        is_open = true;
    }
    fputs(is_open ? ")" : "", out);
}

/* Fortran's lines are short, and this form of continuation suits the file's. */
static char *continued(char *directive, const char *file)
{
    enum {
        WIDEST = 68
    };
    bool is_fixed =
        !strcasecmp(strrchr(file, '.'), ".f") || !strcasecmp(strrchr(file, '.'), ".for");
    char *text;
    size_t size, column = 0;
    FILE *out = must(open_memstream(&text, &size));
    for (char *rest = directive, *word; (word = strsep(&rest, " ")); column += strlen(word) + 1) {
        if (column + strlen(word) > WIDEST) {
            fputs(is_fixed ? "\n!$omp&" : " &\n!$omp&", out);
            column = strlen("!$omp&");
        }
        fprintf(out, "%s%s", word == directive ? "" : " ", word);
    }
    fclose(out);
    free(directive);
    return text;
}

static char *directive_for(const struct watched_loop *seen, bool is_simd)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    bool in_fortran = is_fortran(seen->file);
    fprintf(out, "%somp %s", in_fortran ? "!$" : "#pragma ",
            is_simd      ? "simd"
            : in_fortran ? "parallel do"
                         : "parallel for");
    put_clause(out, seen, USE_PRIVATE, OPERATION_NONE);
    put_clause(out, seen, USE_FIRSTPRIVATE, OPERATION_NONE);
    put_clause(out, seen, USE_LASTPRIVATE, OPERATION_NONE);
    for (enum operation operation = OPERATION_SUM; operation < OPERATIONS; operation++)
        put_clause(out, seen, USE_REDUCTION, operation);
    fclose(out);
    return in_fortran ? continued(text, seen->file) : text;
}

static double mean_trips(const struct watched_loop *seen)
{
    return seen->trips / seen->watched_entries;
}

static double accesses_in_all(const struct watched_loop *seen)
{
    return seen && seen->whole_trips
               ? seen->entries * mean_trips(seen) * seen->accesses / seen->whole_trips
               : NAN;
}

/* An inner loop's part of the time is taken from samples, or else from its accesses. */
static void estimate_gain(const struct loop_report *report, const struct hot_loop *loop,
                          size_t position)
{
    struct loop_level *level = &loop->levels.items[position];
    const struct watched_loop *seen = level->seen, *top = loop->levels.items->seen;
    double part = !position || !loop->nest ? 1 : loop->nest[position].sampled_share;
    part = isnan(part) ? accesses_in_all(seen) / accesses_in_all(top) : part;
    level->seconds = (part > 1 ? 1 : part) * loop->figures.inclusive_seconds;
    double scale = top ? (double)loop->figures.entries / top->entries : 1,
           trips = fmax(1, mean_trips(seen));
    double each = report->run == report->watched.run
                      ? ACCESS_SECONDS * accesses_in_all(seen) / seen->entries
                      : level->seconds / (scale * seen->entries);
    level->gain = each / (each * ceil(trips / report->threads) / trips + TEAM_SECONDS);
    level->run_gain = 1 / (1 - fmin(1, level->seconds / report->seconds) * (1 - 1 / level->gain));
}

static void advise(const struct loop_report *report, struct hot_loop *loop, size_t position)
{
    struct loop_level *level = &loop->levels.items[position];
    const struct watched_loop *seen = level->seen;
    if ((level->dependence != DEPENDENCE_INDEPENDENT &&
         level->dependence != DEPENDENCE_REDUCTION) ||
        seen->shape != SHAPE_COUNTED || find_use(seen, USE_SHARED_REDUCTION, NULL))
        return;
    level->directive = directive_for(seen, false);
    bool is_innermost = position + 1 == loop->levels.count || level[1].depth <= level->depth;
    if (is_innermost && !find_use(seen, USE_FIRSTPRIVATE, NULL))
        level->simd_directive = directive_for(seen, true);
    level->is_outermost = true;
    uint32_t depth = level->depth;
    for (const struct loop_level *outer = level; outer-- > loop->levels.items;) {
        level->is_outermost &= outer->depth >= depth || !outer->directive;
        depth = outer->depth < depth ? outer->depth : depth;
    }
    estimate_gain(report, loop, position);
}

static uint32_t count_outer_on_line(const struct hot_loop *loop, size_t position)
{
    size_t first = position;
    while (first && loop->nest[first - 1].line == loop->nest[position].line)
        first--;
    uint32_t least = loop->nest[position].depth;
    for (; first < position; first++)
        least = loop->nest[first].depth < least ? loop->nest[first].depth : least;
    return loop->nest[position].depth - least;
}

void judge_dependences(struct loop_report *report)
{
    if (!report->watched.run)
        return;
    FOR_EACH (loop, report->loops) {
        const struct region *region = &report->run->regions.items[loop->figures.region];
        for (size_t i = 0; i < loop->nest_count || !i; i++) {
            const struct source_loop *source = loop->nest ? &loop->nest[i] : NULL;
            struct loop_level level = {source ? source->line : region->line,
                                       source ? source->depth : 0, .seconds = NAN, .gain = NAN,
                                       .run_gain = NAN};
            level.seen = watched_loop_at(&report->watched, source ? source->file : region->file,
                                         level.line, source ? count_outer_on_line(loop, i) : 0);
            judge_level(APPEND(loop->levels, level));
        }
        for (size_t i = 0; i < loop->levels.count; i++)
            advise(report, loop, i);
    }
}

static const struct hot_loop *outer_loop(const struct loop_report *report,
                                         const struct hot_loop *loop)
{
    FOR_EACH (outer, report->loops)
        if (outer->figures.region == loop->figures.outer)
            return outer;
    return NULL;
}

bool is_within_advised_loop(const struct loop_report *report, const struct hot_loop *loop)
{
    for (size_t steps = 0; steps < report->loops.count && (loop = outer_loop(report, loop));
         steps++)
        if (loop->levels.items->gain >= LEAST_GAIN)
            return true;
    return false;
}

void levels_free(struct hot_loop *loop)
{
    FOR_EACH (level, loop->levels) {
        text_list_free(&level->explanations);
        free(level->directive);
        free(level->simd_directive);
    }
    free(loop->levels.items);
}

char *coverage_text(const struct watched_loop *seen)
{
    char *lines = seen->line_sampling > 1
                      ? format_text(", and of some of its data only one cache line in %s",
                                    with_commas(seen->line_sampling).text)
                      : copy_text("");
    char *text = format_text("watched %s of %s trips in %s of %s entries%s",
                             with_commas(seen->whole_trips + seen->cut_trips).text,
                             with_commas(seen->trips).text, with_commas(seen->watched_entries).text,
                             with_commas(seen->entries).text, lines);
    free(lines);
    return text;
}

char *false_sharing_text(const struct shared_write *write)
{
    return format_text(
        "Of the watched writes%s%s at %s:%u, %.0f%% went to a cache line in which another "
        "thread was writing other bytes.",
        *write->target ? " to " : "", write->target, basename(write->place.file), write->place.line,
        100 * write->contested / write->writes);
}

array_share_list array_shares(const struct hot_loop *loop)
{
    const struct watched_loop *seen = loop->levels.count ? loop->levels.items->seen : NULL;
    array_share_list shares = {0};
    double used = 0, touched = 0;
    if (!seen)
        return shares;
    FOR_EACH (array, seen->arrays) {
        used += array->bytes_used;
        touched += array->bytes_touched;
    }
    FOR_EACH (array, seen->arrays)
        APPEND(shares, (struct array_use){*array->name ? array->name : "other memory",
                                          share_of(array->bytes_used, used),
                                          share_of(array->bytes_touched, touched)});
    return shares;
}
