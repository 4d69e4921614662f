#include "analysis/trace/late_senders.h"

#include "analysis/trace/events.h"

/* Sums by key. */
struct tally {
    struct index index;
    LIST_OF(double) sums;
};

struct search {
    struct late_senders late;
    struct index sites, ranks;
    struct tally by_sender, by_receiver; /* of each site */
    LIST_OF(double) most_suffered;       /* by site */
};

static double tally_add(struct tally *tally, size_t site, uint32_t rank, double seconds)
{
    size_t at = index_add(&tally->index, (uint64_t)site << 32 | rank, tally->sums.count);
    if (at == tally->sums.count)
        APPEND(tally->sums, 0);
    return tally->sums.items[at] += seconds;
}

static void add_wait(struct search *search, uint32_t call, uint32_t caller, uint32_t sender,
                     int receiver, double seconds)
{
    struct late_senders *late = &search->late;
    size_t at = index_add(&search->sites, (uint64_t)call << 32 | caller, late->sites.count);
    if (at == late->sites.count) {
        APPEND(late->sites, (struct late_site){call, caller, .waits = 0});
        APPEND(search->most_suffered, 0);
    }
    struct late_site *site = &late->sites.items[at];
    site->waits++;
    site->waited += seconds;
    site->longest = seconds > site->longest ? seconds : site->longest;
    double caused = tally_add(&search->by_sender, at, sender, seconds);
    if (caused > site->worst_sender_caused) {
        site->worst_sender_caused = caused;
        site->worst_sender = (int)sender;
    }
    double suffered = tally_add(&search->by_receiver, at, (uint32_t)receiver, seconds);
    if (suffered > search->most_suffered.items[at]) {
        search->most_suffered.items[at] = suffered;
        site->worst_receiver = receiver;
    }
    at = index_add(&search->ranks, sender, late->ranks.count);
    if (at == late->ranks.count)
        APPEND(late->ranks, (struct late_rank){(int)sender, 0});
    late->ranks.items[at].caused += seconds;
    late->waited += seconds;
}

static bool is_probe(const struct run *run, uint32_t region)
{
    const char *name = run->regions.items[region].name;
    return !strcmp(name, "MPI_Probe") || !strcmp(name, "MPI_Mprobe");
}

/* A call that completes several receives has waited for the last of their senders. One that follows
   a blocking probe finds its message there: the probe has waited in its place. */
static void search_stream(struct search *search, struct trace *trace, struct trace_stream *stream)
{
    struct event_reader *reader = events_open(trace, stream);
    struct trace_message last_sent = {.sender = NONE};
    struct trace_event event = {0}, probe = {.call.region = NONE};
    uint32_t probe_caller = NONE;
    int rank = stream->owner->process->rank;
    while (events_next(reader, &event)) {
        if (event.type == TRACE_RECEIVE) {
            search->late.receives++;
            search->late.unpaired += event.message.sender == NONE;
            if (event.message.sender != NONE &&
                (last_sent.sender == NONE || event.message.sent_time > last_sent.sent_time))
                last_sent = event.message;
        } else if (event.type == TRACE_LEAVE) {
            if (!event.depth)
                search->late.thread_time += (double)(event.time - event.call.start) / 1e9;
            if (last_sent.sender != NONE) {
                bool was_probed = probe.call.region != NONE && last_sent.sent_time <= probe.time;
                const struct trace_call *call = was_probed ? &probe.call : &event.call;
                if (last_sent.sent_time > call->start)
                    add_wait(search, call->region,
                             was_probed ? probe_caller : events_caller(reader, &event),
                             last_sent.peer, rank,
                             (double)(last_sent.sent_time - call->start) / 1e9);
                last_sent.sender = probe.call.region = NONE;
            } else if (trace->run->regions.items[event.call.region].kind == KIND_MPI &&
                       is_probe(trace->run, event.call.region)) {
                probe = event;
                probe_caller = events_caller(reader, &event);
            }
        }
    }
    events_close(reader);
}

static int by_waiting(const void *a, const void *b)
{
    return COMPARE(((const struct late_site *)b)->waited, ((const struct late_site *)a)->waited);
}

static int by_blame(const void *a, const void *b)
{
    return COMPARE(((const struct late_rank *)b)->caused, ((const struct late_rank *)a)->caused);
}

static void tally_free(struct tally *tally)
{
    index_free(&tally->index);
    free(tally->sums.items);
}

struct late_senders late_senders_find(struct trace *trace)
{
    struct search search = {0};
    FOR_EACH (stream, trace->streams)
        if (stream->has_messages)
            search_stream(&search, trace, stream);
    FOR_EACH (site, search.late.sites)
        site->worst_sender = trace->lacks_ranks ? -1 : site->worst_sender;
    search.late.ranks.count = trace->lacks_ranks ? 0 : search.late.ranks.count;
    SORT(search.late.sites, by_waiting);
    SORT(search.late.ranks, by_blame);
    index_free(&search.sites);
    index_free(&search.ranks);
    tally_free(&search.by_sender);
    tally_free(&search.by_receiver);
    free(search.most_suffered.items);
    return search.late;
}

void late_senders_free(struct late_senders *late)
{
    free(late->sites.items);
    free(late->ranks.items);
}
