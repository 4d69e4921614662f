#include "analysis/analyses/builds.h"

#include <fnmatch.h>

#include "analysis/calls/patched.h"
#include "analysis/sampling/samples.h"
#include "analysis/support/text.h"
#include "analysis/symbols/binary.h"
#include "analysis/symbols/run_binaries.h"

/* Probes' descriptors end with their file, and one in each file goes on with a line that names the
   compiler; see runtime/probe/site.h. */
static struct build build_in_descriptors(struct run *run, struct binary *binary, const char *path,
                                         const char *file)
{
    static const char *const sections[] = {".rodata", ".prof_counted"};
    struct build build = {0};
    char *wanted = format_text("\t%s\n", file);
    size_t length = strlen(wanted);
    for (size_t i = 0; i < COUNT_OF(sections) && !build.flags; i++) {
        struct cursor in = binary_section(binary, sections[i]);
        const char *start = (const char *)in.next;
        if (!cursor_left(&in) || !memmem(start, cursor_left(&in), wanted, length - 1))
            continue;
        const char *found = memmem(start, cursor_left(&in), wanted, length);
        build.binary = path;
        if (found)
            build.flags = run_own(
                run,
                must(strndup(found + length, cursor_left(&in) - (size_t)(found + length - start))));
    }
    free(wanted);
    return build;
}

static bool is_of_system(const char *path)
{
    return after_any(path, "/lib/ /lib64/ /usr/lib/ /usr/lib64/") || is_module_of_prof(path);
}

struct build build_of(struct run *run, const char *file)
{
    struct build build = {0};
    run_binary_list binaries = *file ? run_binaries(run) : (run_binary_list){0};
    for (size_t i = 0; i < binaries.count && !build.binary; i++) {
        const char *path = binaries.items[i].path, *reason;
        struct binary *binary =
            is_of_system(path) ? NULL : binary_of_run(run, (struct code_module){path, ""}, &reason);
        if (binary)
            build = build_in_descriptors(run, binary, path, file);
        const char *producer =
            binary && optimisation_level(build) < 0 ? binary_producer(binary, file) : NULL;
        /* gcc lists its flags there; clang does only with -grecord-command-line. */
        if (producer)
            build = (struct build){path, strstr(producer, " -") ? producer : build.flags};
    }
    free(binaries.items);
    return build;
}

int optimisation_level(struct build build)
{
    const char *level = NULL;
    for (const char *at = build.flags; at && (at = strstr(at, " -O")); at++)
        level = at + strlen(" -O");
    if (!level) /* Other compilers optimise unless told not to. */
        return build.flags && (!fnmatch("*@(GNU|gcc|g++|gfortran|clang|flang)*", build.flags,
                                        FNM_EXTMATCH))
                   ? 0
                   : -1;
    return *level >= '0' && *level <= '2'                    ? *level - '0'
           : isdigit((unsigned char)*level) || *level == 'f' ? 3
                                                             : 1;
}

bool has_flag(struct build build, const char *prefix)
{
    for (const char *at = build.flags; at && (at = strchr(at, ' ')); at++)
        if (starts_with(at + 1, prefix))
            return true;
    return false;
}

const char **sampled_binaries(const struct run *run)
{
    const char **binaries = NEW_ARRAY(const char *, run->regions.count);
    for (uint32_t region = 0; region < run->regions.count; region++)
        binaries[region] = patched_binary(run, region);
    const struct sampled_run *sampled = sampled_run_of(run);
    for (size_t i = 0; sampled && i < sampled->sites.count; i++) {
        const struct site *site = &sampled->sites.items[i];
        for (size_t frame = 0; frame < site->place.frame_count; frame++)
            if (site->regions[frame] != NONE)
                binaries[site->regions[frame]] = site->module.path;
    }
    return binaries;
}
