#include "analysis/summary/text.h"

#include <math.h>

#include "analysis/loops/figures.h"
#include "analysis/sampling/samples.h"
#include "analysis/views/view.h"

enum {
    LABEL_WIDTH = 26,
    BAR_WIDTH = 40
};

/* " (file.c:12)", or nothing. */
static void print_place(FILE *out, const struct run *run, uint32_t number)
{
    const struct region *region = number == NONE ? NULL : &run->regions.items[number];
    if (!region || !*region->file)
        return;
    fputs(" (", out);
    print_name(out, relative_to_run(run, region->file));
    fprintf(out, region->line ? ":%u)" : ")", region->line);
}

static void print_heading(FILE *out, const struct summary *summary)
{
    const char *command = run_fact(summary->run, "command");
    print_name(out, *command ? command : summary->run->path);
    fprintf(out, ": %s, ", as_duration(run_wall_time(summary->run)).text);
    print_name(out, summary->shape);
    fputc('\n', out);
    FOR_EACH (sentence, summary->condition)
        print_paragraph(out, "", *sentence);
}

static void print_shares(FILE *out, const struct summary *summary)
{
    for (enum bound bound = 0; bound < BOUND_COUNT; bound++) {
        double share = summary->shares[bound];
        if (bound >= BOUND_BLOCKED && !(share >= 0.01))
            continue;
        fprintf(out, "  %-*s%12s", LABEL_WIDTH, bound_label(bound),
                figure_text(UNIT_FRACTION, share).text);
        for (int i = 0; i + 0.5 < fmin(1, share) * BAR_WIDTH && !isnan(share); i++)
            fputs(i ? "#" : "  #", out);
        fputs(bound == BOUND_IO && summary->is_io_estimated ? "  estimated\n" : "\n", out);
    }
}

static void print_hot_spots(FILE *out, const struct summary *summary)
{
    FOR_EACH (spot, summary->hot_spots) {
        const struct region *region = &summary->run->regions.items[spot->region];
        fprintf(out, "%8s  ", figure_text(UNIT_FRACTION, spot->share).text);
        print_name(out, region->name);
        if (region->kind == KIND_ROOT) {
            fputs(", outside every probe", out);
        } else if (spot->user != NONE) {
            fputs(", most of all for ", out);
            print_name(out, summary->run->regions.items[spot->user].name);
            print_place(out, summary->run, spot->user);
        } else if (!strstr(region->name, CONSTRUCT_PLACE_MARK)) {
            print_place(out, summary->run, spot->region);
        }
        fprintf(out, "%s\n", exclusive_mark(spot->flags));
    }
}

static void print_section(FILE *out, const struct summary_section *section)
{
    fprintf(out, "%s\n", section->part->title);
    FOR_EACH (figure, section->figures) {
        fprintf(out, "  %-*s%12s%s", LABEL_WIDTH, figure->label,
                figure_text(figure->unit, figure->value).text, figure->detail ? "  " : "");
        print_name(out, figure->detail ? figure->detail : "");
        fputc('\n', out);
    }
    if (section->note)
        print_paragraph(out, "  ", section->note);
}

static void print_headline(FILE *out, const struct summary *summary, const struct finding *finding)
{
    const struct run *run = summary->run;
    uint32_t named = finding->routine != NONE ? finding->routine : finding->region;
    fprintf(out, "%td. %s%s", finding - summary->findings.items + 1, finding->title,
            named == NONE ? "" : " in ");
    print_name(out, named == NONE ? "" : run->regions.items[named].name);
    print_place(out, run, finding_place(run, finding));
    fprintf(out, ": could save up to %s (%.0f%%)\n", as_duration(finding->saving).text,
            100 * finding->saving / run_wall_time(run));
}

static void print_findings(FILE *out, const struct summary *summary)
{
    if (summary->findings.count)
        fputs("\nFindings, by the time that a fix could save\n", out);
    else if (summary->was_starved)
        fputs("\nNo findings, but a busy machine hides them. Measure again with an idle core for "
              "each "
              "thread.\n",
              out);
    else
        fputs("\nNo findings: nothing that was measured stands out.\n", out);
    if (!summary->findings.count && summary->bound == BOUND_COMPUTE && summary->hot_spots.count)
        fprintf(out, "To look inside the hot spots: pprof --lines%s; or\nprof loops%s.\n",
                sampled_run_of(summary->run) ? "" : ", after a run with PROF_SAMPLING=1",
                has_timed_loops(summary->run) ? " and prof roofline"
                                              : ", after a build with PROF_OPTIONS=--prof-loops");
    FOR_EACH (finding, summary->findings) {
        print_headline(out, summary, finding);
        print_paragraph(out, "   Evidence: ", finding->evidence);
        print_paragraph(out, "   Try:      ", finding->advice);
        char *command = finding_command(finding);
        fprintf(out, "   See:      %s%s\n", command,
                finding_place(summary->run, finding) == NONE
                    ? "; for the file and line, build with prof_cc.sh or its kin"
                    : "");
        free(command);
    }
}

void print_summary(FILE *out, const struct summary *summary)
{
    print_heading(out, summary);
    fprintf(out, "\n%s\n", summary->verdict);
    if (!summary->sections.count)
        return;
    print_shares(out, summary);
    fputs(summary->hot_spots.count ? "\nHot spots, by exclusive time\n" : "\n", out);
    print_hot_spots(out, summary);
    FOR_EACH (section, summary->sections)
        print_section(out, section);
    print_findings(out, summary);
}

void print_brief_summary(FILE *out, struct run *run)
{
    struct summary summary = summary_of(run);
    print_heading(out, &summary);
    fprintf(out, "%s\n", summary.verdict);
    print_hot_spots(out, &summary);
    FOR_EACH (finding, summary.findings)
        print_headline(out, &summary, finding);
    summary_free(&summary);
}
