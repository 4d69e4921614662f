/* pprof --metadata */
#include "analysis/views/view.h"

static void print_facts(const struct process *process, const struct glossary *glossary)
{
    FOR_EACH (fact, glossary->facts) {
        if (process_fact(process, fact->name) != fact->value)
            continue;
        char *lines = copy_text(fact->value), *rest;
        print_name(stdout, fact->name);
        int indent = 18 - (int)strnlen(fact->name, 17);
        for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
            printf("%s%*s", line == lines ? "" : "\n", line == lines ? indent : 18, "");
            print_name(stdout, line);
        }
        putchar('\n');
        free(lines);
    }
}

static void print_metadata(const struct report *report, const char *value)
{
    (void)value;
    const struct process *process = report->threads.items[0]->process;
    printf("METADATA of node %d, process %d:\n", process_node(process), process->id);
    if (process->shared)
        print_facts(process, process->shared);
    print_facts(process, &process->own);
    if (process->peak_memory > 0)
        printf("%-18s%s\n", "peak memory", as_bytes(process->peak_memory).text);
}

static const struct view metadata_view = {
    "metadata", NULL, "the command, host, compiler and settings", print_metadata};
REGISTER(view, metadata_view);
