#include "analysis/summary/text.h"
#include "analysis/model/labels.h"

#include <math.h>

#include "analysis/analyses/phases.h"
#include "analysis/loops/figures.h"
#include "analysis/sampling/samples.h"
#include "analysis/summary/json.h"
#include "analysis/tables/print.h"
#include "analysis/views/view.h"

enum {
    LABEL_WIDTH = 26,
    BAR_WIDTH = 40
};

#define MOSTLY_COMPUTING 0.85

/* "solve (file.c:12)". Either region may be NONE. */
static void print_placed(FILE *out, const struct run *run, uint32_t named, uint32_t place)
{
    bool has_place = place != NONE && *run->regions.items[place].file;
    if (named != NONE)
        print_short_name(out, has_place ? name_before_place(run, named)
                                        : run->regions.items[named].name);
    if (!has_place)
        return;
    const struct region *region = &run->regions.items[place];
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

static void print_shares(FILE *out, const struct survey *survey)
{
    for (enum bound bound = 0; bound < BOUND_COUNT && !isnan(survey->shares[BOUND_COMPUTE]);
         bound++) {
        double share = survey->shares[bound];
        if (bound == BOUND_COMPUTE)
            fprintf(out, "\nThe time of the working thread%s\n",
                    plural((double)survey->workers.count));
        else if (!(share >= (bound < BOUND_BLOCKED ? 0.0005 : 0.01)))
            continue;
        fprintf(out, "  %-*s%12s", LABEL_WIDTH, bound_label(bound), as_percentage(share).text);
        for (int i = 0; i + 0.5 < fmin(1, share) * BAR_WIDTH; i++)
            fputs(i ? "#" : "  #", out);
        fputs(bound == BOUND_IO && survey->is_io_estimated ? "  estimated\n" : "\n", out);
    }
}

static void print_hot_spots(FILE *out, const struct summary *summary)
{
    FOR_EACH (each, summary->hot_spots) {
        const struct hot_spot *spot = &each->spot;
        const struct region *region = &summary->run->regions.items[spot->region];
        fprintf(out, "%8s  ", figure_text(UNIT_FRACTION, spot->share).text);
        bool is_placed = each->user == NONE && region->kind != KIND_ROOT &&
                         !strstr(region->name, CONSTRUCT_PLACE_MARK);
        print_placed(out, summary->run, spot->region, is_placed ? spot->region : NONE);
        if (region->kind == KIND_ROOT) {
            fputs(", outside every probe", out);
        } else if (each->user != NONE && region->kind == KIND_OPENMP) {
            fputs(" in ", out);
            print_short_name(out, summary->run->regions.items[each->user].name);
        } else if (each->user != NONE) {
            fputs(", most of all for ", out);
            print_placed(out, summary->run, each->user, each->user);
        }
        fprintf(out, "%s%s\n", sleep_mark(spot->asleep).text, exclusive_mark(spot->flags));
    }
}

static void print_section(FILE *out, const struct summary_section *section)
{
    fprintf(out, "%s\n", section->part->title);
    print_named_figures(out, &section->result);
    if (section->result.note)
        print_paragraph(out, "  ", section->result.note);
}

static void print_unmeasured(FILE *out, const struct summary *summary)
{
    FOR_EACH (each, summary->unmeasured) {
        fprintf(out, "%s%s", each == summary->unmeasured.items ? "\nNot measured: " : ", ",
                each->what);
        if (each->how)
            fprintf(out, " (%s)", each->how);
    }
    fputs(summary->unmeasured.count ? ".\n" : "", out);
}

static void print_headline(FILE *out, const struct summary *summary, const struct finding *finding)
{
    const struct run *run = summary->run;
    uint32_t named = finding->routine != NONE ? finding->routine : finding->region;
    fprintf(out, "%td. %s%s", finding - summary->findings.items + 1, finding->title,
            named == NONE ? "" : " in ");
    print_placed(out, run, named, finding_place(run, finding));
    fprintf(out, ": could save up to %s (%.0f%%)%s\n", as_duration(finding->saving).text,
            100 * finding->saving / run_wall_time(run),
            finding->caveat ? ", on a busy machine" : "");
}

static void print_findings(FILE *out, const struct summary *summary)
{
    if (summary->findings.count)
        fputs("\nFindings, by the time that a fix could save\n", out);
    else
        fprintf(out, "\nNo findings: %s.\n",
                summary->survey->shares[BOUND_COMPUTE] + summary->survey->shares[BOUND_MPI_START] <
                        MOSTLY_COMPUTING
                    ? "the time outside computing has no one cause that is large enough to name"
                    : "nothing that was measured stands out");
    if (!summary->findings.count && summary->bound == BOUND_COMPUTE && summary->hot_spots.count)
        fprintf(out, "To look inside the hot spots: pprof --lines%s; or\nprof loops%s.\n",
                sampled_run_of(summary->run) ? "" : ", after a run with PROF_SAMPLING=1",
                has_timed_loops(summary->run) ? " and prof roofline"
                                              : ", after a build with PROF_OPTIONS=--prof-loops");
    FOR_EACH (finding, summary->findings) {
        print_headline(out, summary, finding);
        print_paragraph(out, "   Evidence: ", finding->evidence);
        if (finding->caveat)
            print_paragraph(out, "   Caution:  ", finding->caveat);
        print_paragraph(out, "   Try:      ", finding->advice);
        char *command = finding_command(finding);
        fprintf(out, "   See:      %s%s\n", command,
                finding_place(summary->run, finding) == NONE
                    ? "; for the file and line, build with prof_cc.sh or its kin"
                    : "");
        free(command);
    }
}

static void print_page(FILE *out, const struct summary *summary)
{
    print_heading(out, summary);
    fputc('\n', out);
    print_name(out, summary->verdict);
    fputc('\n', out);
    if (!summary->survey->slowest)
        return;
    print_findings(out, summary);
    print_shares(out, summary->survey);
    fputs(summary->hot_spots.count ? "Hot spots, by exclusive time\n" : "", out);
    print_hot_spots(out, summary);
    FOR_EACH (section, summary->sections)
        print_section(out, section);
    print_unmeasured(out, summary);
}

static void print_briefly(FILE *out, const struct summary *summary)
{
    print_heading(out, summary);
    print_name(out, summary->verdict);
    fputc('\n', out);
    FOR_EACH (finding, summary->findings)
        print_headline(out, summary, finding);
    print_hot_spots(out, summary);
}

void print_summary(FILE *out, struct run *run, enum summary_form form)
{
    join_phase_instances(run);
    thread_list threads = all_threads(run);
    struct survey survey = survey_of(run, threads, SUMMARY_NEEDS);
    struct summary summary = summary_of(&survey);
    if (form == SUMMARY_AS_JSON)
        json_print(out, summary_json(&summary));
    else
        (form == SUMMARY_IN_BRIEF ? print_briefly : print_page)(out, &summary);
    summary_free(&summary);
    survey_free(&survey);
    free(threads.items);
}
