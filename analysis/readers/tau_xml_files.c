/* TAU's XML: the one tauprofile.xml of a merged profile, or snapshot.NODE.CONTEXT.THREAD files. */
#include <dirent.h>

#include "analysis/readers/tau.h"
#include "analysis/support/text.h"
#include "instrumentor/support/files.h"

#define MERGED_FILE "tauprofile.xml"

static bool begins_as_profile(const char *path)
{
    char start[256];
    FILE *in = is_regular_file(path) ? fopen(path, "rb") : NULL;
    size_t size = in ? fread(start, 1, sizeof start, in) : 0;
    if (in)
        fclose(in);
    return memmem(start, size, TAU_XML_BLOCK, strlen(TAU_XML_BLOCK));
}

static int is_snapshot(const struct dirent *entry)
{
    return tau_parse_file_name(entry->d_name, "snapshot", &(struct tau_place){0});
}

/* A file may have been given any name, but one that has TAU's is taken even if it is damaged. */
static text_list list_files(const char *path)
{
    text_list paths = {0};
    char *merged = format_text("%s/" MERGED_FILE, path);
    struct dirent **entries;
    if (is_regular_file(path) && (is_named(path, MERGED_FILE) || begins_as_profile(path))) {
        APPEND(paths, copy_text(path));
    } else if (is_regular_file(merged)) {
        APPEND(paths, copy_text(merged));
    } else {
        int count = scandir(path, &entries, is_snapshot, alphasort);
        for (int i = 0; i < count; free(entries[i++]))
            APPEND(paths, format_text("%s/%s", path, entries[i]->d_name));
        if (count >= 0)
            free(entries);
    }
    free(merged);
    return paths;
}

/* TAU writes snapshots beside its text profiles, which are then the final word. */
static bool recognises(const char *path)
{
    text_list paths = list_files(path);
    bool has_any = paths.count;
    text_list_free(&paths);
    return has_any && !tau_recognises(path);
}

static void read_run(struct run *run)
{
    text_list paths = list_files(run->path);
    if (paths.count)
        tau_read_xml(run, &paths);
    text_list_free(&paths);
}

static const struct reader tau_xml_reader = {recognises, read_run};
REGISTER(reader, tau_xml_reader);
