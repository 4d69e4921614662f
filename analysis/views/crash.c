/* The opening of a report on a run that a signal ended. */
#include "analysis/analyses/crash.h"
#include "analysis/views/overview.h"
#include "analysis/views/source_lines.h"

enum {
    MOST_FRAMES = 16
};

static void print_source_of(const struct run *run, const struct crash_frame *frame)
{
    if (frame->line && is_source_changed(run, frame->file)) {
        puts("        (the file has changed since the run, so the line is not quoted)");
        return;
    }
    source_lines source = frame->line ? read_source(frame->file) : (source_lines){0};
    if (frame->line && frame->line <= source.count) {
        const char *line = source.items[frame->line - 1];
        fputs("        ", stdout);
        print_source_line(line + strspn(line, " \t"));
        putchar('\n');
    }
    source_lines_free(&source);
}

void print_crash(struct run *run)
{
    struct crash crash = find_crash(run);
    if (!crash.process)
        return;
    printf("%s%s\n", crash.description,
           crash.frames.count ? " Its call stack, innermost first:" : "");
    bool lacks_lines = false;
    for (size_t i = 0; i < crash.frames.count && i < MOST_FRAMES; i++) {
        const struct crash_frame *frame = &crash.frames.items[i];
        fputs("    ", stdout);
        print_name(stdout, frame->routine);
        fputs("  ", stdout);
        print_location(run, frame->file, frame->line);
        printf("%s%s\n", frame->is_definition && frame->line ? "  (its first line)" : "",
               frame->repeats ? "  (repeated)" : "");
        print_source_of(run, frame);
        lacks_lines |= frame->is_definition;
    }
    if (crash.frames.count > MOST_FRAMES)
        printf("    and %zu more\n", crash.frames.count - MOST_FRAMES);
    if (lacks_lines && crash.why_no_lines)
        printf("The lines reached are not known, since the program %s.\n", crash.why_no_lines);
    else if (lacks_lines)
        puts("The callers' lines are not known: the stack of a static program cannot be followed.");
    crash_free(&crash);
}
