/* Files and their blocks. A damaged block costs only itself. */
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "analysis/readers/native.h"
#include "analysis/support/text.h"
#include "instrumentor/support/files.h"

/* A job's file is mapped, so that its padding costs nothing. Small ones may be too many to map. */
enum {
    SMALLEST_MAPPED_FILE = 16 * 1024 * 1024
};

bool native_header_is_sound(const struct block_header *header)
{
    return header->mark == BLOCK_MARK &&
           header->header_checksum ==
               format_checksum(header, offsetof(struct block_header, header_checksum));
}

/* Finds the next sound header. False if there is none. */
static bool next_header(struct cursor *in, struct block_header *header, bool zeros_are_gaps,
                        size_t *lost)
{
    for (bool skipping = false; cursor_left(in) >= sizeof *header; in->next++) {
        memcpy(header, in->next, sizeof *header);
        if (native_header_is_sound(header)) {
            in->next += sizeof *header;
            return true;
        }
        if (!skipping && (*in->next || !zeros_are_gaps)) {
            skipping = true;
            ++*lost;
        }
    }
    return false;
}

static const char *check_file_header(struct run *run, struct cursor *in)
{
    struct file_header header, expected = format_file_header();
    size_t size = cursor_left(in);
    if (!size)
        return "is empty";
    if (memcmp(in->next, expected.magic,
               size < sizeof expected.magic ? size : sizeof expected.magic) != 0)
        return "is not a prof profile";
    cursor_bytes(in, &header, sizeof header);
    if (in->failed)
        return "is cut short";
    if (!header.version || header.version > expected.version)
        return run_own(run, format_text("has format version %llu, and this prof reads up to "
                                        "version %d; it is newer, or damaged",
                                        (unsigned long long)header.version, FORMAT_VERSION));
    return NULL;
}

/* A running rank may rewrite its older slot while the file is being copied. That is no damage. */
static bool has_changed(const char *path, const unsigned char *bytes, size_t size)
{
    size_t size_now;
    void *now = read_regular_file(path, &size_now);
    bool differs = now && (size_now != size || memcmp(now, bytes, size) != 0);
    free(now);
    return differs;
}

void native_read_bytes(struct run *run, const char *name, const unsigned char *bytes, size_t size)
{
    struct cursor in = cursor_over(bytes, size);
    const char *problem = check_file_header(run, &in);
    if (problem) {
        APPEND(run->damage, format_text("%s %s.", name, problem));
        return;
    }
    const struct glossary *shared = NULL;
    struct block_header header;
    size_t lost = 0;
    bool ended = false, grows = false;
    /* A rank whose last record has outgrown its room appends it after the end. */
    while (next_header(&in, &header, grows || ended, &lost) && header.size <= cursor_left(&in)) {
        struct cursor payload = cursor_over(in.next, header.size);
        in.next += header.size;
        if (header.type == BLOCK_PADDING)
            continue;
        if (header.payload_checksum != format_checksum(payload.next, header.size))
            lost++;
        else if (header.type == BLOCK_SHARED)
            lost += !(shared = native_read_shared(run, payload));
        else if (header.type == BLOCK_PROCESS)
            lost += !native_read_process(run, payload, shared);
        else if (header.type == BLOCK_GROWING)
            grows = true;
        else
            ended |= header.type == BLOCK_END;
    }
    if (lost && (grows || ended) && has_changed(name, bytes, size))
        return;
    if (lost)
        APPEND(run->damage, format_text("%s is damaged: %zu block%s of it cannot be read.", name,
                                        lost, plural((double)lost)));
    else if (!ended && !grows)
        APPEND(run->damage, format_text("%s is cut short.", name));
}

static bool is_small(const char *path)
{
    struct stat status;
    return stat(path, &status) || status.st_size < SMALLEST_MAPPED_FILE;
}

/* A running job rewrites its snapshots in place, so those need a copy. */
static bool may_change(const char *bytes)
{
    struct block_header first;
    memcpy(&first, bytes + sizeof(struct file_header), sizeof first);
    return first.type == BLOCK_GROWING;
}

static void read_process_file(struct run *run, const char *path)
{
    size_t size;
    bool is_mapped = !is_small(path);
    void *bytes =
        is_mapped ? map_whole_file(path, &size) : run_own(run, read_regular_file(path, &size));
    if (bytes && is_mapped && may_change(bytes))
        bytes = run_own(run, read_regular_file(path, &size));
    if (bytes)
        native_read_bytes(run, path, bytes, size);
    else if (errno != ENOENT) /* a running job has just replaced it */
        APPEND(run->damage, format_text("%s cannot be read: %s.", path, strerror(errno)));
}

static int is_profile(const struct dirent *entry)
{
    return ends_with(entry->d_name, FORMAT_SUFFIX);
}

static bool recognises(const char *path)
{
    DIR *directory = opendir(path);
    if (!directory)
        return errno == ENOTDIR && ends_with(path, FORMAT_SUFFIX);
    const struct dirent *entry;
    while ((entry = readdir(directory)) && (!is_profile(entry) || entry->d_type == DT_DIR))
        continue;
    bool found = entry;
    closedir(directory);
    return found;
}

static void read_run(struct run *run)
{
    struct dirent **entries;
    int count = scandir(run->path, &entries, is_profile, alphasort);
    if (count < 0)
        read_process_file(run, run->path);
    for (int i = 0; i < count; free(entries[i++])) {
        char *path = format_text("%s/%s", run->path, entries[i]->d_name);
        read_process_file(run, path);
        free(path);
    }
    if (count >= 0)
        free(entries);
    native_finish(run);
}

static const struct reader native_reader = {recognises, read_run};
REGISTER(reader, native_reader);
