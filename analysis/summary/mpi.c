/* MPI's section, and what the slowest rank's messages cost: it waits for nobody's work. */
#include <math.h>

#include "analysis/summary/balance.h"
#include "analysis/summary/traffic.h"
#include "analysis/waits/findings.h"

/* Below this a message's cost is its latency, not its bytes. */
#define TINY_MESSAGE 1024
#define MANY_MESSAGES 1000
/* A call that takes longer is waiting for the other side, which fewer messages would not cure. */
#define LONGEST_LATENCY 10e-6
#define SLOWEST_NETWORK 100e6 /* bytes a second */
#define LEAST_TINY_SHARE 0.1
#define LEAST_MPI_SHARE 0.2

static void add_class(struct summary_section *section, const struct mpi_summary *mpi,
                      enum mpi_class class, const char *key, const char *rate_key)
{
    const struct mpi_amounts *amounts = &mpi->total.classes[class];
    double ranks = (double)mpi->ranks.count;
    if (amounts->calls == 0)
        return;
    add_figure(&section->result, key, mpi_class_name(class), UNIT_SECONDS, amounts->time / ranks,
               format_text("%s calls%s%s", with_commas(amounts->calls / ranks).text,
                           amounts->bytes > 0 ? ", " : "",
                           amounts->bytes > 0 ? figure_text(UNIT_BYTES, amounts->bytes / ranks).text
                                              : ""));
    if (amounts->bytes > 0)
        add_figure(&section->result, rate_key, "  rate within its calls", UNIT_BYTES_PER_SECOND,
                   amounts->bytes / amounts->time, NULL);
}

static void describe(const struct survey *survey, struct summary_section *section)
{
    const struct mpi_summary *mpi = &survey->mpi;
    if (survey->misses_mpi)
        section->unmeasured.what = "MPI";
    if (!mpi->ranks.count)
        return;
    if (*run_fact(survey->run, FACT_SHMEM))
        section->result.note = copy_text("OpenSHMEM's calls count as MPI's, and its PEs as ranks.");
    add_class(section, mpi, MPI_CLASS_POINT_TO_POINT, "point_to_point", "point_to_point_rate");
    add_class(section, mpi, MPI_CLASS_COLLECTIVE, "collective", "collective_rate");
    if (mpi->knows_waiting)
        add_figure(&section->result, "collective_waiting", "  waiting for other ranks",
                   UNIT_SECONDS, mpi->total.waiting / (double)mpi->ranks.count,
                   mpi->waiting_is_measured ? NULL : copy_text("estimated"));
    add_class(section, mpi, MPI_CLASS_ONE_SIDED, "one_sided", "one_sided_rate");
    add_class(section, mpi, MPI_CLASS_IO, "io", "io_rate");
}

static const struct summary_part mpi_part = {"mpi", "MPI, for the mean rank", 20, describe};
REGISTER(summary_part, mpi_part);

/* Returns the time that it explains. */
static double find_tiny(const struct survey *survey, const traffic_list *traffic,
                        enum channel channel, finding_list *findings)
{
    struct traffic tiny = traffic_total(traffic, channel, TINY_MESSAGE);
    double saving = fmin(tiny.seconds, fmax(tiny.calls, tiny.transfers) * LONGEST_LATENCY /
                                           (1 - survey->starved));
    if (tiny.transfers < MANY_MESSAGES || tiny.call == NONE ||
        !is_notable(survey, saving, LEAST_TINY_SHARE, false))
        return 0;
    bool is_collective = channel == CHANNEL_COLLECTIVES;
    APPEND(
        *findings,
        (struct finding){
            is_collective ? "tiny-collectives" : "tiny-messages",
            is_collective ? "Tiny messages in collectives" : "Tiny messages", saving, tiny.routine,
            tiny.call,
            format_text("Rank %d %s %s %s of %s on average, which take %s, most of it in %s. "
                        "Latency, not bandwidth, sets the cost of such small messages.",
                        process_node(survey->slowest->thread->process),
                        is_collective ? "makes" : "sends or receives",
                        with_commas(tiny.transfers).text,
                        is_collective ? "collective calls" : "messages",
                        figure_text(UNIT_BYTES, tiny.bytes / tiny.transfers).text,
                        as_duration(tiny.seconds).text, survey->run->regions.items[tiny.call].name),
            is_collective ? "Combine the values into one call, or make the call less often."
                          : "Gather the values for each peer in a buffer or a datatype, and send "
                            "them as one message.",
            .view = "mpi",
            .place = place_of_call(survey->run, survey->slowest->thread, tiny.call, tiny.routine)});
    return tiny.seconds;
}

static void find_other_cost(const struct survey *survey, const traffic_list *traffic,
                            enum channel channel, double explained, finding_list *findings)
{
    struct traffic all = traffic_total(traffic, channel, INFINITY);
    if (all.call == NONE || !is_notable(survey, all.seconds - explained, LEAST_MPI_SHARE, true))
        return;
    char *sizes = all.transfers > 0 ? format_text(" They move %s, at %s.", as_bytes(all.bytes).text,
                                                  as_rate(all.bytes / all.seconds).text)
                                    : copy_text("");
    struct finding *finding = APPEND(
        *findings,
        (struct finding){
            "communication", "Costly communication", all.seconds - explained, all.routine, all.call,
            format_text("Even rank %d, which computes longest, spends %s in %s %s calls, most of "
                        "it in %s.%s",
                        process_node(survey->slowest->thread->process),
                        as_duration(all.seconds).text, with_commas(all.calls).text,
                        channel == CHANNEL_COLLECTIVES ? "collective" : "point-to-point",
                        survey->run->regions.items[all.call].name, sizes),
            "Move less data or move it less often, or overlap it with work by non-blocking calls.",
            "mpi", .is_wait = true,
            .place = place_of_call(survey->run, survey->slowest->thread, all.call, all.routine)});
    free(sizes);
    if (2 * (all.calls * LONGEST_LATENCY + all.bytes / SLOWEST_NETWORK) >
        all.seconds * (1 - survey->starved))
        return;
    bool knows_sizes = false;
    FOR_EACH (entry, *traffic)
        knows_sizes |= entry->transfers > 0;
    finding->kind = "ranks-in-turn";
    finding->title = "Ranks waiting in turn";
    finding->advice =
        knows_sizes || survey->run->processes.items->identity
            ? "That is too slow to be transfer: either the load is uneven within each step, or one "
              "rank cannot start until another ends. prof waits names the routines that they wait "
              "for."
            : "The profile has no message sizes. Unless the messages are very large, either the "
              "load is uneven within each step, or one rank cannot start until another ends.";
}

static void find(const struct survey *survey, finding_list *findings)
{
    double uneven = find_imbalance(survey, findings), mean_useful = 0;
    if (survey->mpi.ranks.count < 2)
        return;
    FOR_EACH (peer, survey->peers)
        mean_useful += useful_time(peer) / (double)survey->peers.count;
    /* Where ranks are slow in turn, the slowest waits too. */
    double waits_in_turn = fmax(0, uneven - (useful_time(survey->slowest) - mean_useful));
    waits_in_turn =
        fmax(waits_in_turn,
             (time_lost_to_causes(survey) - (useful_time(survey->slowest) - mean_useful)) / 2);
    traffic_list traffic = traffic_of(survey, survey->slowest->thread);
    for (enum channel channel = CHANNEL_MESSAGES; channel <= CHANNEL_COLLECTIVES; channel++)
        find_other_cost(survey, &traffic, channel,
                        2 * waits_in_turn + find_tiny(survey, &traffic, channel, findings),
                        findings);
    free(traffic.items);
}

static const struct finder mpi_finder = {find};
REGISTER(finder, mpi_finder);
