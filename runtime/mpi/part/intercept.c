/* Times each call, and hands it to the measurer for its shape. */
#include "runtime/mpi/part/awaited.h"
#include "runtime/mpi/part/callbacks.h"
#include "runtime/mpi/part/job.h"
#include "runtime/mpi/part/measurers.h"
#include "runtime/mpi/part/sessions.h"
#include "runtime/output/storage.h"
#include "runtime/record/settings.h"
#include "runtime/record/warning.h"
#include "runtime/system/text.h"

static inline bool is_inside_mpi(void)
{
    const struct prof_region *region = profrt_current_node()->region;
    return region && region->kind == KIND_MPI;
}

/* MPI calls itself: one binding calls another, and files use messages. Asking the tree, rather than
   a flag, survives a longjmp. */
static inline bool is_by_program(const struct mpi_entry *entry, const mpi_word *words)
{
    return LIKELY(!is_inside_mpi()) ||
           profrt_mpi_is_from_callback((uintptr_t)words[CALLER_WORD], profrt_current_node()->region,
                                       entry->routine->region);
}

static inline prof_frame enter_if_by_program(const struct mpi_entry *entry, const mpi_word *words)
{
    return profrt_enter(is_by_program(entry, words) ? entry->routine->region : NULL);
}

static mpi_word time_only(const struct mpi_entry *entry, mpi_word *words)
{
    prof_frame frame = enter_if_by_program(entry, words);
    mpi_word result = mpi_forward(entry, words);
    profrt_exit(frame);
    return result;
}

/* For a call that has been entered. False if it is not to be measured. */
static inline bool begin_call(struct mpi_call *call)
{
    if (UNLIKELY(!(call->frame & FRAME_TIMED) || !profrt_mpi_job.is_running))
        return false;
    call->thread = profrt_this_thread;
    call->tallies = call->thread->part_data[profrt_mpi_part.slot];
    if (UNLIKELY(!call->tallies) && !(call->tallies = profrt_mpi_new_tallies(call->thread)))
        return false;
    call->log = call->tallies->log;
    call->node = profrt_current_node();
    call->start = call->thread->last_ticks;
    return true;
}

/* Ends MPI_Init or MPI_Finalize. */
static void end_for_world(struct mpi_call *call, bool is_measured, enum sync_kind kind)
{
    if (!is_measured) {
        profrt_exit(call->frame);
        return;
    }
    end_call(call);
    note_meeting(call, &profrt_mpi_world, kind);
}

static mpi_word initialise(const struct mpi_entry *entry, mpi_word *words)
{
    struct mpi_call call = {.words = words, .frame = enter_if_by_program(entry, words)};
    profrt_mpi_announce_rank();
    mpi_word result = mpi_forward(entry, words);
    profrt_mpi_follow_start(true);
    end_for_world(&call, begin_call(&call), SYNC_START);
    return result;
}

static mpi_word finalise(const struct mpi_entry *entry, mpi_word *words)
{
    struct mpi_call call = {.words = words, .frame = enter_if_by_program(entry, words)};
    bool is_measured = begin_call(&call);
    mpi_word result = mpi_forward(entry, words);
    profrt_mpi_job.has_world = false;
    profrt_mpi_follow_end();
    end_for_world(&call, is_measured, SYNC_MEET_ALL);
    return result;
}

static mpi_word open_session(const struct mpi_entry *entry, mpi_word *words)
{
    struct mpi_call call = {.entry = entry, .routine = entry->routine, .words = words};
    bool is_outermost = !is_inside_mpi();
    prof_frame frame = enter_if_by_program(entry, words);
    profrt_mpi_announce_rank();
    if (call_succeeds(&call) && is_outermost) {
        profrt_mpi_add_session(&call);
        /* Each session has its own level of threading, and its own error handler. */
        profrt_mpi_job.has_concurrent_calls = true;
        profrt_mpi_job.may_survive_errors = true;
        profrt_mpi_follow_start(false);
    }
    profrt_exit(frame);
    return call.result;
}

static mpi_word close_session(const struct mpi_entry *entry, mpi_word *words)
{
    prof_frame frame = enter_if_by_program(entry, words);
    profrt_mpi_drop_session(&(struct mpi_call){.routine = entry->routine, .words = words});
    mpi_word result = mpi_forward(entry, words);
    profrt_mpi_follow_end();
    profrt_exit(frame);
    return result;
}

static mpi_word abort_job(const struct mpi_entry *entry, mpi_word *words)
{
    prof_frame frame = enter_if_by_program(entry, words);
    profrt_mpi_abort_job(int_at(&(struct mpi_call){.routine = entry->routine, .words = words}, 1),
                         NULL);
    mpi_word result = mpi_forward(entry, words);
    profrt_exit(frame);
    return result;
}

static mpi_word set_handler(const struct mpi_entry *entry, mpi_word *words)
{
    profrt_mpi_job.may_survive_errors = true;
    return time_only(entry, words);
}

static mpi_word meet_error(const struct mpi_entry *entry, mpi_word *words)
{
    bool is_fatal = entry->routine->shape == SHAPE_FATAL_ERROR ||
                    (!profrt_mpi_job.may_survive_errors && !profrt_busy);
    if (profrt_mpi_job.is_running && is_fatal)
        profrt_mpi_abort_job((int)words[entry->word_count - 1] & 0xFF,
                             is_inside_mpi() ? profrt_current_node()->region->name : "MPI");
    else if (profrt_mpi_job.is_running)
        profrt_mpi_save_in_case();
    mpi_word result = mpi_forward(entry, words);
    profrt_mpi_survive();
    return result;
}

/* Communicators are told apart by the order in which they are made, so a trace meets them now. */
static void set_up(struct mpi_call *call)
{
    const char *parameters = call->routine->parameters;
    const char *given = strchr(parameters, GIVES_COMMUNICATOR);
    bool has_succeeded = call_succeeds(call);
    struct mpi_group *group =
        has_succeeded && call->routine->needs_all_members ? group_of(call) : NULL;
    if (has_succeeded && given && profrt_settings.trace) {
        mpi_handle made = handle_in(call, (int)(given - parameters), 0, HANDLE_COMMUNICATOR);
        if (made != mpi.no_communicator)
            profrt_mpi_find_group(call, made);
    }
    end_call(call);
    if (group)
        note_meeting(call, group, SYNC_MEET_ALL);
}

static void probe(struct mpi_call *call)
{
    call_succeeds(call);
    end_call(call);
}

static void (*const measurers[])(struct mpi_call *) = {
    [SHAPE_SET_UP] = set_up,
    [SHAPE_EPOCH] = profrt_mpi_epoch,
    [SHAPE_SEND] = profrt_mpi_send,
    [SHAPE_RECEIVE] = profrt_mpi_receive,
    [SHAPE_EXCHANGE] = profrt_mpi_receive,
    [SHAPE_MATCH] = profrt_mpi_match,
    [SHAPE_PROBE] = probe,
    [SHAPE_START] = profrt_mpi_start,
    [SHAPE_CANCEL] = profrt_mpi_drop,
    [SHAPE_FREE_REQUEST] = profrt_mpi_drop,
    [SHAPE_COMPLETE_ALL] = profrt_mpi_complete,
    [SHAPE_COMPLETE_ANY] = profrt_mpi_complete,
    [SHAPE_COMPLETE_SOME] = profrt_mpi_complete,
    [SHAPE_PUT] = profrt_mpi_one_sided,
    [SHAPE_GET] = profrt_mpi_one_sided,
    [SHAPE_READ] = profrt_mpi_file,
    [SHAPE_WRITE] = profrt_mpi_file,
    [SHAPE_BARRIER] = profrt_mpi_collective,
};

static mpi_word measure(const struct mpi_entry *entry, mpi_word *words)
{
    struct mpi_call call = {.entry = entry, .routine = entry->routine, .words = words};
    call.frame = enter_if_by_program(entry, words);
    if (UNLIKELY(!begin_call(&call))) {
        call.result = mpi_forward(entry, words);
        profrt_exit(call.frame);
        return call.result;
    }
    call.tallies->latest_call = &call;
    enum shape shape = call.routine->shape;
    measurers[shape < SHAPE_BARRIER ? shape : SHAPE_BARRIER](&call);
    return call.result;
}

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void profrt_mpi_attach(mpi_finder *find, mpi_owner_test *owns)
{
    static struct prof_part job_part = {.encode = profrt_mpi_note_early_exit};
    static struct prof_part awaited_part = {.encode = profrt_mpi_encode_awaited};
    profrt_add_part(&job_part);
    profrt_add_part(&awaited_part);
    profrt_mpi_start_tallies();
    profrt_mpi_owns = owns;
    profrt_mpi_recognise(find);
    if (mpi.abi == ABI_UNKNOWN)
        profrt_warn_once_per_job("this MPI has neither MPICH's ABI, Open MPI's nor the standard "
                                 "one, so its calls are timed, but have no sizes");
}

EXPORTED mpi_handler *profrt_mpi_prepare(struct mpi_entry *entry, const struct mpi_symbol *symbol)
{
    /* Fortran bindings over the standard ABI call the C ones, where they can be read. */
    if (mpi.abi == ABI_STANDARD && symbol->binding != BINDING_C)
        return mpi_forward;
    const struct mpi_routine *routine = profrt_mpi_describe(symbol);
    if (!routine)
        return mpi_forward;
    entry->routine = routine;
    switch (routine->shape) {
    case SHAPE_PLAIN:
        return time_only;
    case SHAPE_INIT:
        return initialise;
    case SHAPE_FINALIZE:
        return finalise;
    case SHAPE_OPEN_SESSION:
        return open_session;
    case SHAPE_CLOSE_SESSION:
        return close_session;
    case SHAPE_SET_HANDLER:
        return set_handler;
    case SHAPE_ERROR:
    case SHAPE_FATAL_ERROR:
        return meet_error;
    case SHAPE_ABORT:
        return abort_job;
    default:
        return measure;
    }
}
