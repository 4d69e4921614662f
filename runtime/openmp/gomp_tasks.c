#include "runtime/openmp/gomp_tasks.h"

#include <string.h>

#include "runtime/openmp/gomp_bodies.h"

struct header {
    long words[3]; /* stand in for the start of the data, for libgomp to read and write */
    gomp_body *body;
    gomp_copier *copy;
    void *source;    /* for `copy` */
    unsigned offset; /* of the data */
    enum gomp_task_head head;
};

static size_t alignment_of(const struct gomp_task *task)
{
    size_t alignment = (size_t)task->alignment;
    return alignment > _Alignof(struct header) ? alignment : _Alignof(struct header);
}

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & -alignment;
}

static void run_task(void *block)
{
    const struct header *header = block;
    char *data = (char *)block + header->offset;
    if (header->head == HEAD_RANGE)
        memcpy(data, header->words, 2 * sizeof(long));
    else if (header->head == HEAD_EVENT && !header->copy)
        memcpy(data, header->words, sizeof(long));
    struct omp_thread *self = profomp_self();
    struct prof_node *interrupted = self ? profomp_current(self) : NULL;
    if (self)
        profomp_begin_task(self, (const void *)header->body);
    profgomp_call_body(header->body, data);
    if (self)
        profomp_resume(self, interrupted);
}

static void copy_task(void *to, void *from)
{
    const struct header *header = memcpy(to, from, sizeof *header);
    if (header->head == HEAD_EVENT)
        memcpy(header->source, header->words, sizeof(long));
    header->copy((char *)to + header->offset, header->source);
}

size_t profgomp_task_room(const struct gomp_task *task)
{
    return sizeof(struct header) + 2 * alignment_of(task) + (task->copy ? 0 : (size_t)task->size);
}

struct gomp_task profgomp_wrap_task(const struct gomp_task *task, enum gomp_task_head head,
                                    void *room)
{
    size_t alignment = alignment_of(task), offset = round_up(sizeof(struct header), alignment);
    struct header *header = (struct header *)round_up((uintptr_t)room, alignment);
    *header = (struct header){.body = task->body,
                              .copy = task->copy,
                              .source = task->data,
                              .offset = (unsigned)offset,
                              .head = !task->data ? HEAD_UNUSED : head};
    if (task->data && head == HEAD_RANGE_AND_REDUCTIONS) {
        memcpy(header->words, task->data, sizeof header->words);
        header->head = HEAD_RANGE;
    }
    if (task->data && !task->copy)
        memcpy((char *)header + offset, task->data, (size_t)task->size);
    return (struct gomp_task){run_task, header, task->copy ? copy_task : NULL,
                              (long)offset + task->size, (long)alignment};
}
