#include "runtime/python/stack_keys.h"

#include <errno.h>

#include "runtime/python/frames.h"

/* An address stands for the same code only until some code is freed. */
static atomic_uint_fast64_t freed_codes;
static code_deallocator *free_code;

static void on_free_code(python_object *code)
{
    freed_codes++;
    free_code(code);
}

static uint64_t key_of_stack(struct memory *memory)
{
    int error = errno;
    uint64_t key = frames_key(memory, freed_codes);
    errno = error;
    return key;
}

void stack_keys_start(void)
{
    free_code = python_watch_code(on_free_code);
    interpreted_key = key_of_stack;
}
