/* A thread runs tasks within one another, so it keeps a stack of them. An untied task leaves that
   stack each time that it is suspended, and may join another thread's. */
#include "runtime/openmp/ompt_tasks.h"

/* A task's data is the node at which it was suspended or, with this bit, its construct's address.
 */
#define NOT_STARTED ((uint64_t)1 << 63)

static void push_task(struct omp_thread *self, union ompt_data *prior, union ompt_data *task)
{
    struct omp_running_task *outer = self->task;
    if (UNLIKELY(!outer->inner)) {
        profrt_begin_work();
        outer->inner = profrt_arena_allocate(&self->thread->arena, sizeof *outer);
        profrt_end_work();
        if (!outer->inner)
            return;
        outer->inner->outer = outer;
    }
    struct omp_running_task *running = self->task = outer->inner;
    running->task = task;
    /* An untied task that could not be queued resumes at once, and is reported as its own prior. */
    if (prior != task)
        running->interrupted = prior;
    running->return_to = profomp_current(self);
    if (task->value & NOT_STARTED)
        profomp_begin_task(self, (const void *)(uintptr_t)(task->value & ~NOT_STARTED));
    else if (task->pointer)
        profomp_resume(self, task->pointer);
}

static void pop_task(struct omp_thread *self)
{
    profomp_resume(self, self->task->return_to);
    self->task = self->task->outer;
}

void profomp_task_is_running(struct omp_thread *self, const union ompt_data *task)
{
    if (task && self->task->interrupted == task && self->task->task != task)
        pop_task(self);
}

void profomp_task_created(union ompt_data *task, const void *address)
{
    task->value = NOT_STARTED | (uintptr_t)address;
}

void profomp_task_scheduled(union ompt_data *prior, int status, union ompt_data *next)
{
    struct omp_thread *self = profomp_self();
    if (!self || !prior || (status > TASK_DETACH && status != TASK_SWITCH))
        return;
    profomp_task_is_running(self, prior);
    bool is_on_top = self->task->task == prior;
    if (status != TASK_SWITCH && status != TASK_YIELD) {
        if (is_on_top)
            pop_task(self);
    } else if (is_on_top && (next == prior || next == self->task->interrupted)) {
        prior->pointer = profomp_current(self);
        pop_task(self);
    } else if (next) {
        push_task(self, prior, next);
    }
}
