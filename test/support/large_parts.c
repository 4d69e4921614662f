#include "test/support/large_parts.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "runtime/format/constructs.h"
#include "runtime/format/counted.h"
#include "runtime/format/gpu_sections.h"
#include "runtime/format/loop_notes.h"
#include "runtime/format/mpi_sections.h"
#include "runtime/format/site_text.h"
#include "test/support/made_records.h"

/* The root and main come first, among the regions and among a thread's nodes. */
enum {
    FIRST_ROUTINE = 2,
    MOST_STEPS = 4,
    CALLS = 100,
    LINES_OF_ROUTINE = 10
};

/* A region under each routine. One that is `own` has a name for each routine. */
struct step {
    enum region_kind kind;
    const char *name;
    bool is_own;
    int depth; /* below the routine; 0 if it has no node */
};

struct job {
    struct writer out;
    struct large_run size;
    struct step steps[MOST_STEPS];
    const char *program;
    bool counts;
    void (*put_sections)(struct job *job, int rank);
};

static size_t count_steps(const struct job *job, bool only_nodes)
{
    size_t count = 0;
    while (count < MOST_STEPS && job->steps[count].name && (!only_nodes || job->steps[count].depth))
        count++;
    return count;
}

static uint64_t routine_region(const struct job *job, int site)
{
    return FIRST_ROUTINE + (uint64_t)site * (1 + count_steps(job, false));
}

static uint64_t step_region(const struct job *job, int site, uint64_t step)
{
    return routine_region(job, site) + 1 + step;
}

static uint64_t step_node(const struct job *job, int site, uint64_t step)
{
    return FIRST_ROUTINE + (uint64_t)site * (1 + count_steps(job, true)) + 1 + step;
}

static unsigned line_of(int site)
{
    return LINES_OF_ROUTINE * (1 + (unsigned)site);
}

static void put_shared_block(struct job *job)
{
    struct writer *out = &job->out;
    size_t block = format_begin_block(out), section = format_begin_section(out, SECTION_REGIONS);
    put_region(out, KIND_ROOT, "(program)", 0);
    put_region(out, KIND_ROUTINE, "main", 1);
    for (int site = 0; site < job->size.sites; site++) {
        char name[64];
        snprintf(name, sizeof name, "routine_%d", site);
        put_region(out, KIND_ROUTINE, name, line_of(site));
        for (const struct step *step = job->steps; step < job->steps + count_steps(job, false);
             step++) {
            snprintf(name, sizeof name, "%s%d", step->name, site);
            put_region(out, step->kind, step->is_own ? name : step->name,
                       step->kind == KIND_LOOP ? line_of(site) + 1 : 0);
        }
    }
    format_end_section(out, section);
    put_pair(out, SECTION_METADATA, "command", "./model");
    if (job->program)
        put_pair(out, SECTION_METADATA, "executable", job->program);
    format_end_block(out, block, BLOCK_SHARED);
}

static uint64_t put_counted_node(struct job *job, uint64_t distance, uint64_t region, uint64_t time)
{
    put_node(&job->out, distance, region, CALLS, time);
    for (uint64_t kind = 0; job->counts && kind < COUNTED_KINDS; kind++)
        format_put_number(&job->out, time / (1 + kind));
    return time;
}

/* Returns the thread's whole time. */
static uint64_t put_thread(struct job *job, uint64_t thread, uint64_t unevenness)
{
    struct writer *out = &job->out;
    size_t section = format_begin_section(out, SECTION_THREAD);
    PUT_NUMBERS(out, thread, 1000 + thread, 1, 0, job->counts ? (2U << COUNTED_KINDS) - 1 : 1, 0,
                step_node(job, job->size.sites, 0) - 1);
    uint64_t time = put_counted_node(job, 0, 0, 1000);
    time += put_counted_node(job, 1, 1, 1000);
    for (int site = 0; site < job->size.sites; site++) {
        uint64_t each = SECOND / (10 + (uint64_t)site) + unevenness;
        time += put_counted_node(job, step_node(job, site, 0) - FIRST_ROUTINE,
                                 routine_region(job, site), each);
        for (uint64_t step = 0; step < count_steps(job, true); step++)
            time += put_counted_node(job, job->steps[step].depth == 1 ? step + 1 : step,
                                     step_region(job, site, step), each);
    }
    for (int site = 0; job->steps[1].kind == KIND_EVENT && site < job->size.sites; site++)
        put_event(out, step_region(job, site, 1), step_node(job, site, 0), CALLS, 8);
    format_end_section(out, section);
    return time;
}

static void put_rank(struct job *job, int rank)
{
    struct writer *out = &job->out;
    uint64_t self = (uint64_t)rank, ranks = job->size.ranks > 1 ? (uint64_t)job->size.ranks : 0;
    size_t block = format_begin_block(out), section = format_begin_section(out, SECTION_METRICS);
    char metrics[] = "TIME:" COUNTED_METRICS, *rest = metrics;
    do {
        format_put_text(out, strsep(&rest, ":"));
        format_put_text(out, "");
    } while (rest && job->counts);
    format_end_section(out, section);

    uint64_t wall = 0;
    for (uint64_t thread = 0; thread < (uint64_t)job->size.threads; thread++)
        wall = put_thread(job, thread, 100 * (self + thread));

    /* A binary that is newer than its run is taken to have been rebuilt. */
    section = format_begin_section(out, SECTION_PROCESS);
    PUT_NUMBERS(out, self + 1, ranks ? self + 1 : 0, ranks, 1000 + self, 999, 0, STATE_FINISHED, 0,
                ((uint64_t)time(NULL) + 2) * SECOND, wall, wall, 0, 100000000, 0,
                routine_region(job, job->size.sites));
    format_end_section(out, section);
    if (job->put_sections)
        job->put_sections(job, rank);
    format_end_block(out, block, BLOCK_PROCESS);
}

static void generate(const char *directory, struct job *job)
{
    FILE *file = begin_job_file(directory, &job->out);
    put_shared_block(job);
    for (int rank = 0; rank < job->size.ranks; rank++) {
        put_rank(job, rank);
        flush_job_file(file, &job->out);
    }
    end_job_file(file, &job->out);
}

static void put_gpu_sections(struct job *job, int rank)
{
    struct writer *out = &job->out;
    size_t section = format_begin_section(out, SECTION_GPU);
    format_put_text(out, "");
    format_put_text(out, "");
    PUT_NUMBERS(out, 0, 0, 0);
    format_end_section(out, section);

    section = format_begin_section(out, SECTION_GPU_DEVICE);
    format_put_text(out, "Made");
    PUT_NUMBERS(out, (uint64_t)rank % 4, SECOND, SECOND / 2, 3 * SECOND, 1 << 30, 0, 1 << 30, 9, 0,
                132, 32, 64, 32, 65536, 233472);
    format_end_section(out, section);

    section = format_begin_section(out, SECTION_GPU_WORK);
    for (int site = 0; site < job->size.sites; site++) {
        uint64_t each = 1000 + SECOND / CALLS / (10 + (uint64_t)site);
        for (uint64_t type = GPU_KERNEL; type <= GPU_COPY; type++) {
            PUT_NUMBERS(out, type, step_region(job, site, 2 + type), (uint64_t)rank % 4,
                        1 + (uint64_t)site, CALLS, CALLS, CALLS * each, each, each, type << 20, 1,
                        step_node(job, site, type), 0);
            if (type == GPU_KERNEL)
                PUT_NUMBERS(out, 0, 1024, 1, 1, 128, 1, 1, 32, 0, 0, 0);
        }
    }
    format_end_section(out, section);
}

void generate_gpu_run(const char *directory, struct large_run size)
{
    generate(directory, &(struct job){.size = size,
                                      .steps = {{KIND_GPU_API, "cudaLaunchKernel", false, 1},
                                                {KIND_GPU_API, "cudaMemcpy", false, 1},
                                                {KIND_GPU_DEVICE, "kernel_", true, 0},
                                                {KIND_GPU_DEVICE, "Copy", false, 0}},
                                      .put_sections = put_gpu_sections});
}

/* The sites lie in the prof command, as any binary with routines and lines will do. */
static void put_openmp_sections(struct job *job, int rank)
{
    (void)rank;
    struct writer *out = &job->out;
    size_t section = format_begin_section(out, SECTION_OPENMP);
    format_put_number(out, 0);
    for (int site = 0; site < job->size.sites; site++) {
        for (uint64_t step = 0; step < MOST_STEPS; step++) {
            PUT_NUMBERS(out, 1 + step_region(job, site, step), 1 + routine_region(job, site),
                        0x10000 + 16 * (uint64_t)site + step);
            format_put_text(out, site || step ? "" : BUILD_DIR "/bin/prof");
            format_put_text(out, "");
        }
    }
    format_put_number(out, 0);
    for (uint64_t thread = 1; thread < (uint64_t)job->size.threads; thread++)
        PUT_NUMBERS(out, thread, 1, step_node(job, 0, 3), 100);
    format_end_section(out, section);

    for (uint64_t thread = 0; thread < (uint64_t)job->size.threads; thread++) {
        section = format_begin_section(out, SECTION_TIMELINE);
        PUT_NUMBERS(out, thread, SECOND / 10);
        for (int bin = 0; bin < TIMELINE_BINS; bin++)
            PUT_NUMBERS(out, 0, 0, 100);
        format_end_section(out, section);
    }
}

void generate_openmp_run(const char *directory, struct large_run size)
{
    generate(directory, &(struct job){.size = size,
                                      .steps = {{KIND_OPENMP, "omp parallel @ ", true, 1},
                                                {KIND_WAIT, "omp fork @ ", true, 2},
                                                {KIND_OPENMP, "omp loop @ ", true, 2},
                                                {KIND_WAIT, "omp closing barrier @ ", true, 2}},
                                      .put_sections = put_openmp_sections});
}

/* Saved ceilings, so that no command measures them. */
#define CEILINGS                                                                    \
    "{\"threads\": 1, \"flops_per_second\": {\"scalar\": 1e10, \"256-bit\": 4e10}," \
    " \"bytes_per_second\": {\"L1\": 2e11, \"L2\": 1e11, \"memory\": 2e10}}"

static const char *make_program_with_notes(const char *directory, int loops)
{
    shell("mkdir -p '%s'", directory);
    FILE *notes = fopen(text_of("%s/notes", directory), "w");
    for (int site = 0; notes && site < loops; site++)
        for (unsigned depth = 0; depth < 2; depth++)
            fprintf(notes, "L\t%u\t%u\t%u\tmodel.c\ts\t0\t0\ta reason\nA\t1\ta[i]\nA\t2\tb[2*i]\n",
                    line_of(site) + 1 + depth, line_of(site) + 5, depth);
    if (!notes || fclose(notes) ||
        shell("cd '%s' && objcopy --add-section " LOOP_NOTES_SECTION "=notes /bin/true model",
              directory)
            .status)
        errx(1, "cannot make %s/model", directory);
    return realpath(text_of("%s/model", directory), NULL);
}

void generate_loop_runs(const char *directory, struct large_run size)
{
    struct job job = {.size = size,
                      .steps = {{KIND_LOOP, SITE_LOOP_PREFIX "routine_", true, 1},
                                {KIND_EVENT, SITE_TRIPS_PREFIX "routine_", true, 0}},
                      .program = make_program_with_notes(directory, size.sites),
                      .counts = true};
    generate(text_of("%s/1-counted", directory), &job);
    save_file(text_of("%s/.ceilings.json", directory), CEILINGS);
    job.counts = false;
    generate(text_of("%s/2-timed", directory), &job);
}

static void put_traffic_sections(struct job *job, int rank)
{
    struct writer *out = &job->out;
    size_t section = format_begin_section(out, SECTION_MPI_PEERS);
    for (int round = 0; round < (rank ? 1 : 2); round++)
        for (uint64_t to = (uint64_t)job->size.ranks; to--;)
            if (to != (uint64_t)rank)
                PUT_NUMBERS(out, to << 1, 1, 1 + to);
    format_end_section(out, section);

    section = format_begin_section(out, SECTION_MPI_COLLECTIVES);
    for (int site = 0; site < job->size.sites; site++)
        PUT_NUMBERS(out, step_region(job, site, 0), routine_region(job, site), 2 + (uint64_t)site,
                    size_class_of(8), CALLS, SECOND / (10 + (uint64_t)site), 1000, 0);
    format_end_section(out, section);
}

void generate_traffic_run(const char *directory, struct large_run size)
{
    generate(directory,
             &(struct job){.size = size,
                           .steps = {{KIND_MPI, "MPI_Allreduce", false, 1},
                                     {KIND_EVENT, EVENT_SIZE_FOR "all-reduce", false, 0}},
                           .put_sections = put_traffic_sections});
}
