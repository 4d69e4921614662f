/* The dynamic linker calls an empty function, for debuggers, when it has mapped new libraries. That
   one is patched too, so a library is ready before its constructors run. */
#include "runtime/calls/loading.h"

#include "runtime/calls/backtraces.h"
#include "runtime/calls/calls.h"
#include "runtime/calls/choice.h"
#include "runtime/calls/detours.h"
#include "runtime/calls/exports.h"
#include "runtime/calls/probed.h"
#include "runtime/calls/signatures.h"
#include "runtime/format/scan.h"
#include "runtime/interpose/rebind.h"
#include "runtime/record/warning.h"
#include "runtime/system/arena.h"
#include "runtime/system/lock.h"
#include "runtime/system/map.h"

#define LOADER_HOOK "_dl_debug_state"

/* A library that has been seen, known by its program headers. */
static struct seen {
    struct seen *next;
    const void *segments;
    unsigned round; /* the last in which it was loaded; 0 once it is gone */
} * all_seen;
static struct prof_map seen_by_segments;
static unsigned this_round;

/* A function that prof defines in front of a library's. */
struct wrapper {
    struct dl_phdr_info holder;
    struct symbol symbol;
};
static struct prof_map wrappers;

/* A function to patch, or one name by which to reach it. */
struct job {
    const struct symbol *symbol;
    struct function *function;
    void *entry; /* for one that is reached by its name */
};

struct work {
    struct library library;
    const struct prof_module *module;
    bool is_c_library;
    struct writer jobs;
};

#define FOR_EACH_JOB(job, work)                              \
    for (struct job *job = (struct job *)(work)->jobs.bytes; \
         (unsigned char *)(job) < (work)->jobs.bytes + (work)->jobs.size; (job)++)

/* The runtime calls it too, at times when it cannot be measured, so its code stays as it is. */
static bool is_c_library(const char *path)
{
    static const char *const names[] = {"libc.so", "libc-2",     "libm.so", "libm-2",
                                        "libmvec", "libpthread", "libdl.",  "libdl-2",
                                        "librt.",  "librt-2",    NULL};
    return profrt_library_is_among(path, names);
}

/* They choose the library to search by their return address. */
static bool asks_who_calls(const char *symbol)
{
    return !strcmp(symbol, "dlopen") || !strcmp(symbol, "dlmopen") || !strcmp(symbol, "dlsym") ||
           !strcmp(symbol, "dlvsym");
}

static const struct wrapper *wrapper_of(const struct symbol *symbol)
{
    return symbol->dynamic ? profrt_map_find(&wrappers, text_key(symbol->name)) : NULL;
}

static struct function *add_job(struct work *work, const struct symbol *symbol)
{
    struct function *function =
        function_record(work->module, symbol->name, (uintptr_t)symbol->code);
    if (function) {
        function->size = symbol->size;
        function->refusal = NULL;
        format_put_bytes(&work->jobs, &(struct job){symbol, function, NULL}, sizeof(struct job));
    } else {
        calls_lacked_room = true;
    }
    return function;
}

/* Static functions of one name in several files are told apart by those. */
static const char *file_of(const struct work *work, const struct symbol *symbol)
{
    static struct prof_map first_by_name;
    if (!symbol->source)
        return work->module->path;
    const void *first = profrt_map_keep(
        &first_by_name, profrt_pair_key((uintptr_t)work->module, text_key(symbol->name)),
        (void *)symbol->code);
    return first == symbol->code ? work->module->path
                                 : profrt_copy_text(symbol->source, strlen(symbol->source));
}

/* As MPI's routines are. The core's own wrappers record nothing. */
static bool is_measured_by_part(const struct work *work, const struct symbol *symbol)
{
    const struct wrapper *wrapper = work->is_c_library ? NULL : wrapper_of(symbol);
    return wrapper && *work->library.info.dlpi_name &&
           strcmp(basename(wrapper->holder.dlpi_name), "libprof.so") != 0;
}

static const char *why_not_at_all(const struct work *work, const struct symbol *symbol)
{
    if (symbol->has_vector_convention)
        return "it may take SVE vectors, which prof does not save";
    if (work->library.walks_own_stack)
        return "it belongs to a language that needs its return addresses as they are";
    const struct dl_phdr_info *info = &work->library.info;
    if (profrt_dynamic_entry(info, DT_TEXTREL, NULL) ||
        profrt_dynamic_number(info, DT_FLAGS) & DF_TEXTREL)
        return "the dynamic linker changes its library's code";
    return NULL;
}

/* `first` to `end` are the names of one function, of which `symbol` is chosen. */
static void add_chosen(struct work *work, const struct symbol *symbol, const struct symbol *first,
                       const struct symbol *end)
{
    static struct source_name name;
    const struct signature *signature = NULL;
    for (const struct symbol *alias = first; alias < end; alias++) {
        if (is_measured_by_part(work, alias) || is_of_sanitizer(alias))
            return;
        signature = signature ?: find_signature(alias->name, work->module->path);
    }
    name_symbol(&name, symbol->name, work->library.is_fortran || signature);
    struct function *function = has_probe(work->module, &name) ? NULL : add_job(work, symbol);
    if (!function)
        return;
    if (!function->name) {
        function->file = file_of(work, symbol);
        function->name = profrt_copy_text(name.text, strlen(name.text));
    }
    function->signature = signature;
    function->refusal = why_not_at_all(work, symbol);
    function->role = work->is_c_library && asks_who_calls(symbol->name) ? ROLE_COUNTED : ROLE_TIMED;
    function->is_silent = !function->name || !function->file;
}

/* The compiler's versions of it for several processors are chosen in its place. */
static bool has_named_versions(const struct library *library, const struct symbol *indirect)
{
    size_t length = strlen(indirect->name);
    FOR_EACH_SYMBOL (symbol, library)
        if (symbol->is_chosen && !strncmp(symbol->name, indirect->name, length) &&
            symbol->name[length] == '.')
            return true;
    return false;
}

/* What the user did not choose, but the runtime must see. */
static void add_helper(struct work *work, const struct symbol *symbol, bool needs_plans)
{
    const struct signature *signature =
        needs_plans ? find_signature(symbol->name, work->module->path) : NULL;
    bool is_planner = signature && signature_keeps_plans(signature);
    struct function *function = is_planner || (work->is_c_library && asks_who_calls(symbol->name))
                                    ? add_job(work, symbol)
                                    : NULL;
    if (function) {
        function->signature = is_planner ? signature : NULL;
        function->role = is_planner ? ROLE_TIMED : ROLE_COUNTED;
    }
}

static bool executes_plans(const struct library *library)
{
    FOR_EACH_SYMBOL (symbol, library)
        if (symbol->is_chosen && strstr(symbol->name, "fftw") && strstr(symbol->name, "_execute"))
            return true;
    return false;
}

static void add_jobs(struct work *work)
{
    const struct library *library = &work->library;
    const struct symbol *last = library->symbols + library->count;
    bool needs_plans = executes_plans(library);
    for (const struct symbol *first = library->symbols, *end; first < last; first = end) {
        const struct symbol *chosen = NULL;
        for (end = first; end < last && end->code == first->code; end++) {
            bool is_by_name = work->is_c_library || end->is_indirect;
            if (!is_by_name)
                chosen = chosen ?: end->is_chosen ? end : NULL;
            else if (end->dynamic && !end->is_chosen)
                add_helper(work, end, false);
            else if (end->dynamic && (work->is_c_library || !has_named_versions(library, end)))
                add_chosen(work, end, end, end + 1);
        }
        if (chosen && chosen->size)
            add_chosen(work, chosen, first, end);
        else if (needs_plans)
            add_helper(work, first, true);
    }
}

/* Callers reach the C library's function through prof's wrapper, if it has one. */
static const struct symbol *exported_as(const struct work *work, const struct job *job,
                                        const struct dl_phdr_info **holder)
{
    const struct wrapper *wrapper = work->is_c_library ? wrapper_of(job->symbol) : NULL;
    *holder = wrapper ? &wrapper->holder : &work->library.info;
    return wrapper ? &wrapper->symbol : job->symbol;
}

static void plan_job(struct work *work, struct detours *detours, struct job *job)
{
    struct function *function = job->function;
    const struct symbol *symbol = exported_as(work, job, &(const struct dl_phdr_info *){NULL});
    if (detours->at + LONGEST_ENTRY > detours->end) {
        function->refusal = "there was no room for its code";
    } else if (work->is_c_library || symbol->is_indirect) {
        /* A library that dlopen is loading cannot run its resolvers yet. */
        function->body = !symbol->is_indirect ? (uintptr_t)symbol->code
                         : this_round == 1    ? resolve_indirect(function)
                                              : 0;
        if (!symbol->is_indirect && reads_return_address(symbol->code, symbol->size))
            function->role = ROLE_COUNTED;
        job->entry = write_entry(detours, function);
    } else {
        struct detours before = *detours;
        if ((function->refusal = plan_patch(detours, &work->library, function))) {
            detours->at = before.at;
            detours->edits.size = before.edits.size;
            detours->landmarks.size = before.landmarks.size;
        }
    }
}

static void do_jobs(struct work *work)
{
    struct detours detours;
    if (!work->jobs.size)
        return;
    bool is_open = detours_open(&detours, work->module, work->jobs.size / sizeof(struct job));
    FOR_EACH_JOB (job, work)
        if (is_open && !job->function->refusal)
            plan_job(work, &detours, job);
    bool is_installed = is_open && detours_install(&detours, &work->library);
    FOR_EACH_JOB (job, work) {
        const struct dl_phdr_info *holder;
        const struct symbol *symbol = exported_as(work, job, &holder);
        if (!is_installed)
            job->function->refusal = "the system does not allow code to be changed";
        else if (job->entry)
            redirect_export(holder, symbol, job->function->body, job->entry);
    }
}

static void follow_loader(struct work *work)
{
    library_sort(&work->library);
    struct function *function = NULL;
    FOR_EACH_SYMBOL (symbol, &work->library)
        if (!function && !strcmp(symbol->name, LOADER_HOOK) && (function = add_job(work, symbol)))
            function->role = ROLE_LOADER;
    do_jobs(work);
    if (!function || function->refusal)
        profrt_warn_once_per_job("PROF_CALLS cannot follow dlopen, since %s cannot be patched",
                                 LOADER_HOOK);
}

static void patch_library(const struct dl_phdr_info *info)
{
    static struct work work;
    const char *path = info->dlpi_name;
    const ElfW(Phdr) *first = info->dlpi_phdr;
    while (first->p_type != PT_LOAD)
        first++;
    work =
        (struct work){.module = profrt_module_at((const void *)(info->dlpi_addr + first->p_vaddr)),
                      .is_c_library = is_c_library(path)};
    if (!work.module)
        return;
    library_open(&work.library, info);
    if (profrt_module_holds(work.module, (const void *)_r_debug.r_brk)) {
        follow_loader(&work);
    } else if (scan_has_prefix(basename(path), "libgcc_s")) {
        hide_detours_from(&work.library);
    } else if (choose_symbols(&work.library) || work.is_c_library) {
        library_sort(&work.library);
        note_probed_routines(&work.library, work.module);
        add_jobs(&work);
        do_jobs(&work);
    }
    format_writer_free(&work.jobs);
    library_close(&work.library);
}

static int note_wrappers(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (!profrt_library_is_ours(info->dlpi_name))
        return 0;
    struct library library;
    library_open(&library, info);
    FOR_EACH_SYMBOL (symbol, &library) {
        struct wrapper *wrapper =
            symbol->dynamic && !scan_has_prefix(symbol->name, "profrt_")
                ? profrt_map_obtain(&wrappers, text_key(symbol->name), sizeof *wrapper)
                : NULL;
        if (wrapper && !wrapper->symbol.name)
            *wrapper = (struct wrapper){*info, *symbol};
    }
    library_close(&library);
    return 0;
}

static int visit(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct seen *seen = profrt_map_obtain(
        &seen_by_segments, site_finish_key((uintptr_t)info->dlpi_phdr), sizeof *seen);
    if (!seen)
        return 0;
    if (!seen->segments) {
        *seen = (struct seen){all_seen, info->dlpi_phdr, 0};
        all_seen = seen;
    }
    if (!seen->round && !is_off_limits(info->dlpi_name))
        patch_library(info);
    seen->round = this_round;
    return 0;
}

/* Inside dl_iterate_phdr, whose lock keeps out a thread that is in dlopen at the start. */
static int update_under_lock(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)info, (void)size, (void)unused;
    this_round++;
    dl_iterate_phdr(visit, NULL);
    for (struct seen *seen = all_seen; seen; seen = seen->next) {
        if (seen->round && seen->round != this_round) {
            detours_remove(seen->segments);
            seen->round = 0;
        }
    }
    /* Nothing is bound yet to a library that dlopen is loading. */
    if (this_round == 1)
        redirect_references();
    return 1;
}

static void update(void *unused)
{
    profrt_begin_work();
    dl_iterate_phdr(update_under_lock, unused);
    profrt_end_work();
}

void patch_libraries(void)
{
    libraries_changed = update;
    dl_iterate_phdr(note_wrappers, NULL);
    update(NULL);
}
