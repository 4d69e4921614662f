/* pprof --metadata */
#include "analysis/views/view.h"

static void print_facts(const struct process *process)
{
    fact_list facts = process_facts(process);
    FOR_EACH (fact, facts) {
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
    free(facts.items);
}

static void print_metadata(const struct report *report, const char *value)
{
    (void)value;
    const struct process *process = report->threads.items[0]->process;
    printf("METADATA of node %d, process %d:\n", process_node(process), process->id);
    print_facts(process);
    if (process->peak_memory > 0)
        printf("%-18s%s\n", "peak memory", as_bytes(process->peak_memory).text);
}

static const struct view metadata_view = {"metadata", NULL,
                                          "the command, host, compiler and settings",
                                          print_metadata, .follows_metric = false};
REGISTER(view, metadata_view);
