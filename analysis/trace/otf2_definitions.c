#include "analysis/support/text.h"
#include "analysis/trace/otf2_export.h"

struct definitions {
    const struct otf2_export *export;
    OTF2_GlobalDefWriter *writer;
    struct index strings, hosts;
    uint32_t group_count; /* of locations */
};

static OTF2_StringRef string(struct definitions *to, const char *text)
{
    size_t count = to->strings.count;
    OTF2_StringRef reference = index_add(&to->strings, hash_text(1, text), count);
    if (reference == count) {
        /* A definition must fit in one chunk. */
        char *cut = must(strndup(text, OTF2_CHUNK_SIZE_MIN / 2));
        OTF2_GlobalDefWriter_WriteString(to->writer, reference, cut);
        free(cut);
    }
    return reference;
}

static OTF2_StringRef string_taken(struct definitions *to, char *text)
{
    OTF2_StringRef reference = string(to, text);
    free(text);
    return reference;
}

/* Node 0 is the whole machine. */
static OTF2_SystemTreeNodeRef host_node(struct definitions *to, const char *host)
{
    size_t next = to->hosts.count + 1;
    OTF2_SystemTreeNodeRef node = index_add(&to->hosts, hash_text(1, host), next);
    if (node == next) {
        OTF2_StringRef name = string(to, *host ? host : "unknown");
        OTF2_GlobalDefWriter_WriteSystemTreeNode(to->writer, node, name, string(to, "node"), 0);
    }
    return node;
}

static OTF2_LocationGroupRef add_group(struct definitions *to, char *name, const char *host,
                                       OTF2_LocationGroupRef creator)
{
    OTF2_SystemTreeNodeRef node = host_node(to, host);
    OTF2_GlobalDefWriter_WriteLocationGroup(to->writer, to->group_count, string_taken(to, name),
                                            creator == OTF2_UNDEFINED_LOCATION_GROUP
                                                ? OTF2_LOCATION_GROUP_TYPE_PROCESS
                                                : OTF2_LOCATION_GROUP_TYPE_ACCELERATOR,
                                            node, creator);
    return to->group_count++;
}

static void define_location(struct definitions *to, uint64_t location, char *name, bool is_device,
                            OTF2_LocationGroupRef group)
{
    OTF2_GlobalDefWriter_WriteLocation(to->writer, location, string_taken(to, name),
                                       is_device ? OTF2_LOCATION_TYPE_ACCELERATOR_STREAM
                                                 : OTF2_LOCATION_TYPE_CPU_THREAD,
                                       to->export->event_counts.items[location], group);
}

static void define_locations(struct definitions *to)
{
    const struct trace *trace = to->export->trace;
    OTF2_StringRef machine = string(to, "machine");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(to->writer, 0, machine, machine,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    OTF2_LocationGroupRef process = 0, group = 0;
    for (size_t i = 0; i < trace->streams.count; i++) {
        const struct trace_stream *stream = &trace->streams.items[i];
        const char *host = process_fact(stream->owner->process, "host");
        bool is_first = !i || stream[-1].owner != stream->owner;
        if (is_first)
            process = group = add_group(to, trace_process_name(stream->owner->process), host,
                                        OTF2_UNDEFINED_LOCATION_GROUP);
        if (stream->is_device &&
            (is_first || !stream[-1].is_device || stream[-1].device != stream->device))
            group = add_group(to, format_text("device %u", stream->device), host, process);
        define_location(to, i, trace_stream_name(stream), stream->is_device, group);
    }
    for (int rank = 0; rank < trace->run->ranks; rank++) {
        uint64_t location = to->export->rank_locations[rank];
        if (location >= trace->streams.count)
            define_location(
                to, location, copy_text("not traced"), false,
                add_group(to, format_text("rank %d", rank), "", OTF2_UNDEFINED_LOCATION_GROUP));
    }
}

/* A kernel's or a copy's name does not say whose it is, unless a directive gave it. */
static OTF2_Paradigm paradigm_of_device(const struct region *region)
{
    bool is_call = region->kind == KIND_GPU_API;
    return starts_with(region->name, "acc ")            ? OTF2_PARADIGM_OPENACC
           : starts_with(region->name, "omp target")    ? OTF2_PARADIGM_OPENMP
           : is_call && starts_with(region->name, "cl") ? OTF2_PARADIGM_OPENCL
                                                        : OTF2_PARADIGM_CUDA;
}

static void classify(const struct region *region, OTF2_RegionRole *role, OTF2_Paradigm *paradigm)
{
    static const struct {
        OTF2_RegionRole role;
        OTF2_Paradigm paradigm;
    } by_kind[KIND_COUNT] = {
        [KIND_ROOT] = {OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MEASUREMENT_SYSTEM},
        [KIND_ROUTINE] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
        [KIND_LOOP] = {OTF2_REGION_ROLE_LOOP, OTF2_PARADIGM_COMPILER},
        [KIND_CALL] = {OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_COMPILER},
        [KIND_TIMER] = {OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER},
        [KIND_PHASE] = {OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER},
        [KIND_KOKKOS] = {OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER},
        [KIND_MPI] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI},
        [KIND_OPENMP] = {OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_OPENMP},
        [KIND_OPENACC] = {OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_OPENACC},
        [KIND_WAIT] = {OTF2_REGION_ROLE_BARRIER, OTF2_PARADIGM_OPENMP},
        [KIND_IO] = {OTF2_REGION_ROLE_FILE_IO, OTF2_PARADIGM_NONE},
        [KIND_GPU_API] = {OTF2_REGION_ROLE_WRAPPER, OTF2_PARADIGM_CUDA},
        [KIND_GPU_DEVICE] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_CUDA},
    };
    *role = by_kind[region->kind].role;
    *paradigm = by_kind[region->kind].paradigm;
    if (region->kind == KIND_MPI && !starts_with(region->name, "MPI_"))
        *paradigm = OTF2_PARADIGM_SHMEM;
    else if (region->kind == KIND_GPU_API || region->kind == KIND_GPU_DEVICE)
        *paradigm = paradigm_of_device(region);
    OTF2_CollectiveOp operation;
    if (region->kind == KIND_MPI && !otf2_collective_of(region->name, &operation, role) &&
        (strcasestr(region->name, "send") || strcasestr(region->name, "recv")))
        *role = OTF2_REGION_ROLE_POINT2POINT;
    if (starts_with(region->name, "MPI_"))
        *paradigm = region->kind == KIND_IO ? OTF2_PARADIGM_MPI : *paradigm;
}

static void define_regions(struct definitions *to)
{
    const struct otf2_export *export = to->export;
    for (uint32_t i = 0; i < export->regions.keys.count; i++) {
        const struct region *region =
            &export->trace->run->regions.items[export->regions.keys.items[i]];
        OTF2_RegionRole role;
        OTF2_Paradigm paradigm;
        classify(region, &role, &paradigm);
        OTF2_StringRef name = string(to, region->name);
        OTF2_StringRef kind = string(to, region_kind_name(region->kind));
        OTF2_StringRef file = *region->file ? string(to, region->file) : OTF2_UNDEFINED_STRING;
        OTF2_GlobalDefWriter_WriteRegion(to->writer, i, name, name, kind, role, paradigm,
                                         OTF2_REGION_FLAG_NONE, file, region->line,
                                         region->last_line);
    }
}

static void define_metrics(struct definitions *to)
{
    const struct run *run = to->export->trace->run;
    for (uint32_t i = 0; i < to->export->metrics.keys.count; i++) {
        uint64_t key = to->export->metrics.keys.items[i];
        bool is_value = key & METRIC_KEY_OF_VALUE;
        bool is_time = !is_value && run->metrics.items[key >> 1].is_time;
        OTF2_StringRef name = string(to, is_value ? run->regions.items[key >> 1].name
                                                  : run->metrics.items[key >> 1].name);
        OTF2_GlobalDefWriter_WriteMetricMember(
            to->writer, i, name, name,
            is_value  ? OTF2_METRIC_TYPE_USER
            : is_time ? OTF2_METRIC_TYPE_OTHER
                      : OTF2_METRIC_TYPE_PAPI,
            is_value ? OTF2_METRIC_ABSOLUTE_POINT : OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_DOUBLE,
            OTF2_BASE_DECIMAL, 0, string(to, is_time ? "s" : "#"));
        OTF2_GlobalDefWriter_WriteMetricClass(to->writer, i, 1, &i, OTF2_METRIC_ASYNCHRONOUS,
                                              OTF2_RECORDER_KIND_CPU);
    }
}

/* Group 0 gives each rank's location, and communicator n has group n + 1. Events name their peers
   by rank in MPI_COMM_WORLD, which is what GLOBAL_MEMBERS tells a reader. */
static void define_communicators(struct definitions *to)
{
    const struct trace *trace = to->export->trace;
    uint32_t ranks = (uint32_t)trace->run->ranks;
    OTF2_GlobalDefWriter_WriteGroup(to->writer, 0, string(to, "MPI ranks"),
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, ranks, to->export->rank_locations);
    uint64_t *members = NEW_ARRAY(uint64_t, ranks);
    for (uint32_t c = 0; c <= otf2_world(trace); c++) {
        const struct trace_communicator *known =
            c < otf2_world(trace) ? &trace->communicators.items[c] : NULL;
        uint32_t size = known ? (uint32_t)known->ranks.count : ranks;
        for (uint32_t i = 0; i < size; i++)
            members[i] = known ? known->ranks.items[i] : i;
        OTF2_StringRef name = string_taken(to, format_text("communicator %u", c));
        OTF2_GlobalDefWriter_WriteGroup(to->writer, c + 1, name, OTF2_GROUP_TYPE_COMM_GROUP,
                                        OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_GLOBAL_MEMBERS, size,
                                        members);
        OTF2_GlobalDefWriter_WriteComm(to->writer, c, name, c + 1, OTF2_UNDEFINED_COMM,
                                       OTF2_COMM_FLAG_NONE);
    }
    free(members);
}

void otf2_write_definitions(struct otf2_export *export)
{
    /* Readers open a file of local definitions for each location, though it has none. */
    OTF2_Archive_OpenDefFiles(export->archive);
    for (uint64_t location = 0; location < export->event_counts.count; location++)
        OTF2_Archive_CloseDefWriter(export->archive,
                                    OTF2_Archive_GetDefWriter(export->archive, location));
    OTF2_Archive_CloseDefFiles(export->archive);

    struct definitions to = {export, must(OTF2_Archive_GetGlobalDefWriter(export->archive)),
                             .group_count = 0};
    OTF2_GlobalDefWriter_WriteClockProperties(to.writer, 1000000000, 0, (uint64_t) export->end + 1,
                                              (uint64_t) export->trace->start_unix);
    if (export->trace->run->ranks)
        OTF2_GlobalDefWriter_WriteParadigm(to.writer, OTF2_PARADIGM_MPI, string(&to, "MPI"),
                                           OTF2_PARADIGM_CLASS_PROCESS);
    define_locations(&to);
    define_regions(&to);
    define_metrics(&to);
    if (export->trace->run->ranks)
        define_communicators(&to);
    index_free(&to.strings);
    index_free(&to.hosts);
}
