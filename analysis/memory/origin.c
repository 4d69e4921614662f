#include "analysis/memory/origin.h"

#include "analysis/memory/allocating_line.h"
#include "analysis/support/text.h"

enum {
    MOST_NAMES = 64 /* on one row, beyond which they get no further owners */
};

/* Where there are no lines, only its name shows that a routine is a wrapper or a container's. */
static bool only_allocates(const struct call *call)
{
    return !call->frame || is_of_language(call) || starts_with(call->frame->routine, "std::") ||
           memmem(call->frame->routine, strcspn(call->frame->routine, "("), "lloc", strlen("lloc"));
}

static bool is_users(const struct run *run, const struct call *call)
{
    if (!call->frame || call->role != CODE_OF_PROGRAM ||
        is_installed_library(run, call->site->module.path))
        return false;
    return call->frame->line ? is_users_file(call->frame->file)
                             : !only_allocates(call) && call->site->place.is_named;
}

/* How many calls lead up to, and include, the user's last among the first `count`. */
static size_t up_to_user(const struct run *run, const call_list *calls, size_t count)
{
    while (count && !is_users(run, &calls->items[count - 1]))
        count--;
    return count;
}

/* What the last of `count` calls has called, past prof's own code; NULL for the allocator. */
static const char *callee_after(const struct run *run, const call_list *calls, size_t count)
{
    const struct site *caller = calls->items[count - 1].site;
    while (count < calls->count && !calls->items[count].frame)
        count++;
    if (count == calls->count)
        return NULL;
    const struct call *call = &calls->items[count];
    const char *imported =
        call->site->is_stripped ? find_callee(run, caller->module, caller->offset) : "";
    return *imported ? imported : call->frame->routine;
}

static const char *statement_of(const struct run *run, const struct call *call)
{
    return call->frame->line ? allocating_line(run, call->site->module, call->frame) : "";
}

/* The compiler's own code allocates it, or an intrinsic does. A unit's buffer is none. */
static bool makes_temporary(const char *statement, const char *callee)
{
    if (callee && after_any(callee, "_gfortran_internal_ internal_pack internal_unpack"))
        return true;
    return *statement == STATEMENT_TEMPORARY &&
           (!callee || is_listed(callee, "malloc free") ||
            (starts_with(callee, "_gfortran_") &&
             !after_any(callee, "_gfortran_st_ _gfortran_transfer_")));
}

/* Where a routine's own name starts, past its scopes. */
static const char *own_name(const char *routine)
{
    const char *end = routine + strcspn(routine, "("), *name = routine;
    for (const char *at = routine; (at = strstr(at, "::")) && at < end;)
        name = at += strlen("::");
    return name;
}

/* As in "Matrix<double>::Matrix(int)". */
static bool is_constructor(const char *routine)
{
    const char *name = own_name(routine);
    size_t length = name_length(name);
    for (const char *at = routine; length && at < name; at += name_length(at) ?: 1)
        if (name_length(at) == length && !strncmp(at, name, length))
            return true;
    return false;
}

static void take_names(struct origin *origin, const struct call *call, char *names)
{
    free(origin->names);
    origin->names = names;
    origin->call = call;
    origin->which = count_names(names) > 1 ? hash_number(1, call->site->offset) : 1;
}

/* Puts each owner before each name, after `joint`; or with no joint, in place of its first word. */
static void add_owners(struct origin *origin, const struct call *caller, const char *owners,
                       const char *joint)
{
    text_list all = {0};
    for (size_t i = 0; i < count_names(owners); i++) {
        for (size_t k = 0; k < count_names(origin->names); k++) {
            char *owner = name_at(owners, i), *name = name_at(origin->names, k);
            APPEND(all,
                   format_text("%s%s%s", owner, joint, name + (*joint ? 0 : name_length(name))));
            free(owner);
            free(name);
        }
    }
    char *answer = statement_answer(STATEMENT_NAMES, &all);
    free(origin->names);
    origin->names = copy_text(answer + 1);
    free(answer);
    if (count_names(owners) > 1)
        origin->which = hash_number(origin->which, caller->site->offset);
}

/* The routine at `count` allocates a dummy argument or its components, which its caller may name.
 */
static void take_argument(const struct run *run, const call_list *calls, size_t count,
                          size_t position, struct origin *origin)
{
    const struct call *caller =
        count > 1 && is_users(run, &calls->items[count - 2]) ? &calls->items[count - 2] : NULL;
    const char *statement = caller ? statement_of(run, caller) : "";
    char *name = *statement == STATEMENT_TEMPORARY ? name_at(statement + 1, position) : NULL;
    if (name && is_name_character(*name) && strchr(origin->names, '%'))
        add_owners(origin, caller, name, "");
    else if (name && is_name_character(*name))
        take_names(origin, caller, copy_text(name));
    free(name);
}

/* If the one variable of a line of C or C++ is, or is part of, a parameter of the routine at
   `count`: what the caller passes for that. The caller frees it. */
static char *passed_for(const struct run *run, const call_list *calls, size_t count,
                        const char *variable)
{
    if (count < 2 || !is_users(run, &calls->items[count - 2]) || count_names(variable) > 1)
        return NULL;
    const struct call *call = &calls->items[count - 1], *caller = call - 1;
    const char *own = own_name(call->frame->routine);
    char *routine = must(strndup(own, name_length(own))), *passed = NULL, *parameter;
    const char *parameters = arguments_on_line(run, call->site->module, call->frame->routine_file,
                                               call->frame->routine_line, routine);
    for (size_t i = 0; !passed && (parameter = name_at(parameters, i)); i++) {
        if (is_one_of(variable, name_length(variable), parameter))
            passed = name_at(arguments_on_line(run, caller->site->module, caller->frame->file,
                                               caller->frame->line, routine),
                             i);
        free(parameter);
    }
    free(routine);
    if (passed && is_name_character(*passed))
        return passed;
    free(passed);
    return NULL;
}

/* One line of a class or a helper makes the arrays of many objects, and the callers know which. */
static void find_owners(const struct run *run, const call_list *calls, size_t count,
                        struct origin *origin)
{
    while (*origin->names && count_names(origin->names) <= MOST_NAMES) {
        const struct call *call = &calls->items[count - 1];
        char *passed = passed_for(run, calls, count, origin->names);
        if (passed) {
            if (origin->names[name_length(origin->names)])
                add_owners(origin, call - 1, passed, "");
            else
                take_names(origin, call - 1, copy_text(passed));
            free(passed);
            count--;
            continue;
        }
        bool is_returned = *statement_of(run, call) == STATEMENT_RETURNS_OWNER;
        if (!is_returned && !is_constructor(call->frame->routine))
            return;
        const char *statement;
        do {
            if (!(count = up_to_user(run, calls, count - 1)))
                return;
            statement = statement_of(run, call = &calls->items[count - 1]);
        } while (*statement == STATEMENT_RETURNS && up_to_user(run, calls, count - 1));
        if (!*statement || *statement == STATEMENT_TEMPORARY || !statement[1])
            return;
        add_owners(origin, call, statement + 1, is_returned ? "" : ".");
    }
}

struct origin origin_of(const struct run *run, const call_list *calls)
{
    size_t count = up_to_user(run, calls, calls->count);
    if (!count) {
        count = calls->count;
        while (count && (only_allocates(&calls->items[count - 1]) ||
                         !calls->items[count - 1].site->place.is_named))
            count--;
        count = count ?: calls_before_language(calls);
        while (count && !calls->items[count - 1].frame)
            count--;
        return (struct origin){count ? &calls->items[count - 1] : NULL, copy_text(""), .which = 1};
    }
    const struct call *call = &calls->items[count - 1];
    const char *statement = statement_of(run, call), *callee = callee_after(run, calls, count);
    struct origin origin = {call, copy_text(""),
                            1,    calls_before_language(calls) > count ? callee : NULL,
                            true, makes_temporary(statement, callee)};
    /* A language's own buffers, as for `x = getchar()` or a READ, are not the variable's. */
    if (origin.is_temporary ||
        (callee &&
         after_any(
             callee,
             "_gfortran_st_ _gfortran_transfer_ _IO_ MPI_Init PMPI_Init shmem_init pshmem_init")))
        return (struct origin){call, origin.names, 1, callee, true, origin.is_temporary};
    for (;;) {
        if (*statement && *statement != STATEMENT_TEMPORARY && statement[1])
            take_names(&origin, call, copy_text(statement + 1));
        if (isdigit((unsigned char)*statement))
            take_argument(run, calls, count, (size_t)(*statement - STATEMENT_FIRST_DUMMY), &origin);
        else if (*statement != STATEMENT_RETURNS && origin.call == call)
            find_owners(run, calls, count, &origin);
        if (*statement != STATEMENT_RETURNS || !(count = up_to_user(run, calls, count - 1)))
            return origin;
        statement = statement_of(run, call = &calls->items[count - 1]);
    }
}

char *origin_place(const struct run *run, const struct origin *origin)
{
    const struct code_frame *frame = origin->call ? origin->call->frame : NULL;
    return !frame        ? copy_text("")
           : frame->line ? format_text("%s:%u", relative_to_run(run, frame->file), frame->line)
                         : copy_text(frame->routine);
}
