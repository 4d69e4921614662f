#include "instrumentor/fortran/assembly.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "instrumentor/descriptor.h"
#include "instrumentor/support/errors.h"
#include "instrumentor/support/files.h"
#include "instrumentor/support/memory.h"

#define COUNT_COMMENT "/* a count */"
#define THREAD_LOCAL_SECTION ".pushsection .tdata.__prof_counts,\"awT\",%progbits\n"
#define TABLE_SECTION ".pushsection " COUNT_TABLE_SECTION ",\"aw\",%progbits\n"

enum {
    MOST_COUNTS = 65536 /* as in prof0probes */
};

/* What the C probe has as a constructor and a destructor. */
#if defined(__x86_64__)
#define HOOK_CODE(function) "endbr64\nlea __prof_own_table(%rip), %rdi\njmp " function "@PLT\n"
#else
#define HOOK_CODE(function) \
    "hint 34\nadrp x0, __prof_own_table\nadd x0, x0, :lo12:__prof_own_table\nb " function "\n"
#endif
#define HOOK(array, function)                                                      \
    ".pushsection .text.__prof_hooks,\"ax\",%progbits\n.balign 4\n1:\n" HOOK_CODE( \
        function) ".popsection\n"                                                  \
                  ".pushsection ." array ".00101,\"aw\",%" array                   \
                  "\n.balign 8\n.quad 1b\n.popsection\n"

struct preface open_preface(const char *path, enum count_storage storage)
{
    struct preface preface = {.storage = path ? storage : COUNTS_NOWHERE};
    char *earlier = path ? read_file(path, NULL) : NULL;
    for (const char *at = earlier; at && (at = strstr(at, "\n" COUNT_COMMENT)); at++)
        preface.counts++;
    free(earlier);
    if (path && !(preface.out = fopen(path, "a")))
        fail("cannot write %s: %s", path, strerror(errno));
    return preface;
}

char *add_count(struct preface *preface, int64_t tag)
{
    if (preface->storage == COUNTS_NOWHERE || preface->counts == MOST_COUNTS)
        return NULL;
    bool in_table = preface->storage == COUNTS_IN_TABLE;
    if (in_table && !preface->counts)
        fputs(COUNT_TABLE_ASSEMBLY HOOK("init_array", "__prof_add_table")
                  HOOK("fini_array", "__prof_remove_table"),
              preface->out);
    fputs(in_table ? TABLE_SECTION : THREAD_LOCAL_SECTION, preface->out);
    if (!preface->counts)
        fprintf(preface->out, ".balign 8\n%s:\n", in_table ? "__prof_table" : "__prof_counts");
    fprintf(preface->out, COUNT_COMMENT " .quad %s%" PRId64 "\n.popsection\n",
            in_table ? "0, " : "", tag);
    unsigned index = preface->counts++;
    return in_table ? format_text("prof0table(%u + prof0offsets(prof0number))", 2 * index)
                    : format_text("prof0counts(%u)", index + 1);
}

void list_descriptor(struct preface *preface, const char *section, const char *descriptor)
{
    if (!preface->out)
        return;
    fprintf(preface->out, DESCRIPTOR_LIST_START, section);
    write_listed_descriptor(preface->out, descriptor);
    fputs(DESCRIPTOR_LIST_END, preface->out);
}
