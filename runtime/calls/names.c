#include "runtime/calls/names.h"

#include <ctype.h>

#include "runtime/format/scan.h"
#include "runtime/names/source_name.h"

/* The demangler of libsupc++, in the form that does not call malloc. It is linked in, because the
   program's own C++ library may have been mapped but not yet relocated. */
int __gcclibcxx_demangle_callback(const char *symbol, void (*add)(const char *, size_t, void *),
                                  void *data);

static void append(const char *piece, size_t length, void *text)
{
    size_t used = strlen(text), room = LONGEST_NAME - 1 - used;
    *(char *)mempcpy((char *)text + used, piece, length < room ? length : room) = '\0';
}

static bool is_operator_at(const char *text, const char *at)
{
    return scan_has_prefix(at, "operator") && (at == text || at[-1] == ':') &&
           !isalnum((unsigned char)at[8]) && at[8] != '_';
}

void find_stem(struct source_name *name)
{
    static const char unnamed[] = "(anonymous namespace)::";
    const char *text = name->text, *end = strrchr(text, ')');
    int depth = 0;
    while (end && (depth += (*end == ')') - (*end == '(')) && end > text)
        end--;
    if (!end || end == text || scan_has_prefix(end, unnamed))
        end = strchr(text, '\0');
    name->parameters_at = (unsigned)(end - text);
    char *out = name->stem;
    depth = 0;
    for (const char *at = text; at < end; at++) {
        if (scan_has_prefix(at, unnamed)) {
            at += strlen(unnamed) - 1;
        } else if (!depth && is_operator_at(text, at)) {
            size_t length = strlen("operator") + strspn(at + strlen("operator"), "<>=-");
            out = mempcpy(out, at, length);
            at += length - 1;
        } else if (*at == '<' || depth) {
            depth += (*at == '<') - (*at == '>');
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
}

void name_symbol(struct source_name *name, const char *symbol, bool may_be_fortran)
{
    *name->text = '\0';
    append(symbol, strlen(symbol), name->text);
    name->is_fortran = rewrite_symbol(name->text, may_be_fortran);
    if (!name->is_fortran && scan_has_prefix(name->text, "_Z")) {
        char *plain = name->stem;
        *plain = '\0';
        if (!__gcclibcxx_demangle_callback(name->text, append, plain)) {
            tidy_cxx_name(plain, name->text);
            memcpy(name->text, plain, strlen(plain) + 1);
        }
    }
    find_stem(name);
    /* The rest of the function may have called it, or been inlined in the caller. */
    if (strstr(symbol, ".part."))
        append(" [part]", strlen(" [part]"), name->text);
}

bool is_whole_function(const char *symbol)
{
    static const char *const pieces[] = {
        ".cold", "._omp_", ".omp_outlined", ".resolver", ".localalias", ".__part.", NULL};
    /* Among them C++'s thunks, which go on to the function itself. */
    static const char *const made_up[] = {"_ZT",
                                          "_ZGT",
                                          "__x86",
                                          "__do_global_",
                                          "__libc_csu_",
                                          "__libc_start_main",
                                          "_dl_relocate_static_pie",
                                          "__aarch64_",
                                          "__cyg_profile_",
                                          "__prof_",
                                          NULL};
    static const char *const start_up[] = {"_start",
                                           "_init",
                                           "_fini",
                                           "frame_dummy",
                                           "register_tm_clones",
                                           "deregister_tm_clones",
                                           "call_weak_fn",
                                           "__wrap_main",
                                           NULL};
    for (const char *const *piece = pieces; strchr(symbol, '.') && *piece; piece++)
        if (strstr(symbol, *piece))
            return false;
    for (const char *const *prefix = made_up; *symbol == '_' && *prefix; prefix++)
        if (scan_has_prefix(symbol, *prefix))
            return false;
    for (const char *const *name = start_up; *name; name++)
        if (**name == *symbol && !strcmp(symbol, *name))
            return false;
    return true;
}
