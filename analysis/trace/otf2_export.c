#include "analysis/trace/otf2_export.h"

#include <dirent.h>
#include <errno.h>
#include <libgen.h>
#include <unistd.h>

#include "analysis/exporters/directory.h"
#include "analysis/exporters/exporter.h"
#include "analysis/support/text.h"
#include "analysis/trace/left_out.h"
#include "analysis/trace/open.h"
#include "config.h"
#include "instrumentor/support/errors.h"

#define ANCHOR_SUFFIX ".otf2"

enum {
    NAMED_IN_THE_ARCHIVE = 200
};

/* Every call of the library reports here, so none of them needs a check of its own. */
__attribute__((format(printf, 6, 0))) static OTF2_ErrorCode
on_error(void *path, const char *file, uint64_t line, const char *function, OTF2_ErrorCode code,
         const char *format, va_list values)
{
    (void)file, (void)line, (void)function;
    if (code == OTF2_WARNING || code == OTF2_DEPRECATED)
        return code;
    char detail[512] = "";
    if (format)
        vsnprintf(detail, sizeof detail, format, values);
    fail("cannot write %s: %s (%s)", (const char *)path, OTF2_Error_GetDescription(code), detail);
}

static OTF2_FlushType always_flush(void *data, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)data, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* Refusing a writer its second chunk makes it write the first. It would otherwise take 128 MB. */
static void *one_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       uint64_t size)
{
    (void)data, (void)type, (void)location;
    return *chunk ? NULL : (*chunk = must(malloc(size)));
}

static void free_chunk(void *data, OTF2_FileType type, OTF2_LocationRef location, void **chunk,
                       bool is_final)
{
    (void)data, (void)type, (void)location, (void)is_final;
    free(*chunk);
    *chunk = NULL;
}

static bool is_location_file(const char *name)
{
    const char *suffix = name + strspn(name, "0123456789");
    return suffix != name && (!strcmp(suffix, ".evt") || !strcmp(suffix, ".def"));
}

/* The library will not write over an archive. Only an archive's own files are removed. */
static void remove_earlier_archive(const char *directory, const char *name)
{
    char *folder = format_text("%s/%s", directory, name);
    DIR *entries = opendir(folder);
    if (entries) {
        for (const struct dirent *entry; (entry = readdir(entries));)
            if (!is_location_file(entry->d_name) && strcmp(entry->d_name, ".") != 0 &&
                strcmp(entry->d_name, "..") != 0)
                fail("%s is in the way, and is not an earlier export; choose another -o", folder);
        rewinddir(entries);
        for (const struct dirent *entry; (entry = readdir(entries));)
            if (is_location_file(entry->d_name))
                unlinkat(dirfd(entries), entry->d_name, 0);
        closedir(entries);
        if (rmdir(folder))
            fail("cannot replace %s: %s", folder, strerror(errno));
    }
    free(folder);
}

/* `path` is a directory for traces.otf2, or the name of the anchor file itself. */
static OTF2_Archive *create_archive(const char *path, int ranks)
{
    char *copy = copy_text(path);
    const char *slash = strrchr(path, '/'), *last = slash ? slash + 1 : path;
    bool is_anchor = ends_with(last, ANCHOR_SUFFIX) && strcmp(last, ANCHOR_SUFFIX) != 0;
    char *name =
        is_anchor ? must(strndup(last, strlen(last) - strlen(ANCHOR_SUFFIX))) : copy_text("traces");
    const char *directory = is_anchor ? dirname(copy) : copy;
    make_directory(directory);
    remove_earlier_archive(directory, name);
    /* The group of all ranks must fit in one chunk. */
    uint64_t definition_chunk = OTF2_CHUNK_SIZE_MIN * (1 + (uint64_t)ranks / 16384);
    OTF2_Archive *archive =
        must(OTF2_Archive_Open(directory, name, OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                               definition_chunk, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE));
    static const OTF2_FlushCallbacks flushing = {always_flush, NULL};
    static const OTF2_MemoryCallbacks memory = {one_chunk, free_chunk};
    OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL);
    OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive);
    OTF2_Archive_SetCreator(archive, "prof " PROF_VERSION);
    free(name);
    free(copy);
    return archive;
}

static void write_locations(struct otf2_export *export)
{
    struct trace *trace = export->trace;
    int ranks = trace->run->ranks;
    export->rank_locations = NEW_ARRAY(uint64_t, ranks);
    memset(export->rank_locations, 0xFF, (size_t)ranks * sizeof(uint64_t));
    OTF2_Archive_OpenEvtFiles(export->archive);
    FOR_EACH (stream, trace->streams) {
        int rank = stream->owner->process->rank;
        uint64_t *location = rank >= 0 && rank < ranks ? &export->rank_locations[rank] : NULL;
        /* A launcher's script has the rank too, but only the program has messages. */
        if (location && !stream->is_device &&
            (*location == UINT64_MAX ||
             (stream->has_messages && !trace->streams.items[*location].has_messages)))
            *location = export->event_counts.count;
        otf2_write_location(export, stream);
    }
    for (int rank = 0; rank < ranks; rank++) {
        if (export->rank_locations[rank] == UINT64_MAX) {
            export->rank_locations[rank] = export->event_counts.count;
            otf2_write_location(export, NULL);
        }
    }
    OTF2_Archive_CloseEvtFiles(export->archive);
}

static void free_numbering(struct numbering *numbering)
{
    index_free(&numbering->index);
    free(numbering->keys.items);
}

static void write_otf2(struct run *run, const char *path)
{
    struct otf2_export export = {.trace = trace_require(run)};
    OTF2_Error_RegisterCallback(on_error, (void *)path);
    export.archive = create_archive(path, run->ranks);
    write_locations(&export);
    otf2_write_definitions(&export);
    left_out_list left_out = trace_left_out(export.trace);
    char *description = trace_left_out_sentence(export.trace, &left_out, NAMED_IN_THE_ARCHIVE);
    if (description)
        OTF2_Archive_SetDescription(export.archive, description);
    OTF2_Archive_Close(export.archive);
    trace_warn_of_gaps(export.trace, &left_out);

    free(description);
    free(left_out.items);
    free_numbering(&export.regions);
    free_numbering(&export.metrics);
    free(export.event_counts.items);
    free(export.rank_locations);
    trace_free(export.trace);
}

static const struct exporter otf2 = {"otf2", "the trace, for Vampir and other OTF2 tools",
                                     .write_directory = write_otf2, .default_path = "prof-otf2"};
REGISTER(exporter, otf2);
