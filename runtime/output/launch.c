/* A rank shows its run in the name of a mapping, which its descendants can read in /proc. That
   changes no variable of the program's, and leaves nothing behind. */
#include "runtime/output/launch.h"

#include <string.h>

#include "runtime/format/pages.h"
#include "runtime/format/scan.h"
#include "runtime/format/small_file.h"
#include "runtime/record/identity.h"
#include "runtime/system/system.h"
#include "runtime/system/text.h"

#define MAPPING_NAME "prof rank of "

enum {
    LONGEST_MAPS = 16 << 20
};

struct launched_rank profrt_launch;

static struct job_link job_link;

void profrt_read_launch(void)
{
    profrt_launch = format_launched_rank();
    /* A launcher's only task is often a shell, whose commands have nothing in common. */
    if (profrt_launch.ranks != 1) {
        profrt_process.rank = profrt_launch.rank;
        profrt_process.ranks = profrt_launch.ranks;
    }
}

static bool find_run_of_ancestor(char name[NAME_MAX + 1])
{
    char *maps = profrt_launch.depth ? pages_new(LONGEST_MAPS) : NULL, path[64];
    const char *run = "";
    for (int level = 0, id = getppid(); maps && !*run && level < profrt_launch.depth; level++) {
        read_small_file(profrt_format(path, sizeof path, "/proc/%d/maps", id), maps, LONGEST_MAPS);
        run = scan_past(maps, "/memfd:" MAPPING_NAME);
        id = (int)format_process_field(id, FIELD_PARENT);
    }
    bool is_found = *run;
    if (is_found) {
        profrt_format(name, NAME_MAX + 1, "%.*s", (int)strcspn(run, "\n"), run);
        scan_cut_suffix(name, DELETED_SUFFIX);
    }
    pages_free(maps, LONGEST_MAPS);
    return is_found;
}

void profrt_find_run_of_job(const char *runs, char name[NAME_MAX + 1], bool is_given)
{
    if (find_run_of_ancestor(name))
        profrt_process.forked = true; /* as a child of fork is, it is not the rank itself */
    else if (!is_given && profrt_launch.job && profrt_launch.ranks != 1)
        format_join_job(&job_link, runs, &profrt_launch, 0, name);
}

void profrt_settle_in_run(const char *name, bool acts_for_host)
{
    static long mapping = -1;
    char text[NAME_MAX];
    if (mapping != -1)
        syscall(SYS_munmap, mapping, 1L);
    long file = syscall(SYS_memfd_create, profrt_format(text, sizeof text, MAPPING_NAME "%s", name),
                        MFD_CLOEXEC);
    mapping = syscall(SYS_mmap, NULL, 1L, PROT_NONE, MAP_PRIVATE, file, 0L);
    if (file >= 0)
        profrt_close((int)file);
    if (acts_for_host || job_link.has_made_any)
        format_remove_job_link(&job_link);
}
