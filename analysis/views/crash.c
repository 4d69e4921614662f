/* The opening of a report on a run that a signal ended. */
#include "analysis/analyses/crash.h"
#include "analysis/support/files.h"
#include "analysis/views/overview.h"

enum {
    MOST_FRAMES = 16,
    LONGEST_SOURCE_LINE = 160
};

static void print_source_line(const char *file, uint32_t number)
{
    size_t size;
    char *text = number ? read_whole_file(file, &size) : NULL, *line = text;
    while (line && --number && (line = strchr(line, '\n')))
        line++;
    if (line) {
        line += strspn(line, " \t");
        line[strcspn(line, "\r\n")] = '\0';
        line[strnlen(line, LONGEST_SOURCE_LINE)] = '\0';
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
        fputs("        ", stdout);
        print_name(stdout, line);
        putchar('\n');
    }
    free(text);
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
        print_source_line(frame->file, frame->line);
        lacks_lines |= frame->is_definition;
    }
    if (crash.frames.count > MOST_FRAMES)
        printf("    and %zu more\n", crash.frames.count - MOST_FRAMES);
    if (lacks_lines)
        puts("Compile with -g, and link dynamically, for the line that each routine had reached.");
    crash_free(&crash);
}
