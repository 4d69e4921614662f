/* The CPython that the process has: its version, and the part of its C interface that prof uses,
   which is looked up by name. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <sys/types.h>

#include "runtime/python/layout.h"

typedef struct python_object python_object;
typedef python_object *python_evaluator(void *thread, void *frame, int is_thrown_into);

/* It takes its arguments as METH_FASTCALL passes them. */
typedef python_object *python_function(python_object *self, python_object *const *arguments,
                                       ssize_t count);
#define PYTHON_FUNCTION(name)                                                           \
    static python_object *name(__attribute__((unused)) python_object *self,             \
                               __attribute__((unused)) python_object *const *arguments, \
                               __attribute__((unused)) ssize_t count)

/* A PyMethodDef. */
struct python_method {
    const char *name;
    python_function *function;
    int flags;
    const char *help;
};
#define PYTHON_METHOD(name, function) \
    {                                 \
        name, function, 0x80, NULL    \
    }

struct python_built_in {
    const char *name;
    python_object *(*start)(void);
};

struct python_arena_allocator {
    void *context;
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *arena, size_t size);
};

/* X(field, symbol, type) */
#define PYTHON_SYMBOLS(X)                                                                       \
    X(none, _Py_NoneStruct, python_object)                                                      \
    X(code_type, PyCode_Type, python_object)                                                    \
    X(string_type, PyUnicode_Type, python_object)                                               \
    X(c_function_type, PyCFunction_Type, python_object)                                         \
    X(built_ins, PyImport_Inittab, struct python_built_in *)                                    \
    X(evaluate, _PyEval_EvalFrameDefault, python_evaluator)                                     \
    X(is_initialized, Py_IsInitialized, int(void))                                              \
    X(add_pending_call, Py_AddPendingCall, int(int (*)(void *), void *))                        \
    X(own_thread, PyGILState_GetThisThreadState, void *(void))                                  \
    X(running_thread, PyThreadState_Get, void *(void))                                          \
    X(main_interpreter, PyInterpreterState_Main, void *(void))                                  \
    X(running_interpreter, PyInterpreterState_Get, void *(void))                                \
    X(first_thread, PyInterpreterState_ThreadHead, void *(void *))                              \
    X(set_evaluator, _PyInterpreterState_SetEvalFrameFunc, void(void *, python_evaluator *))    \
    X(set_arena_allocator, PyObject_SetArenaAllocator, void(struct python_arena_allocator *))   \
    X(hold, Py_IncRef, void(python_object *))                                                   \
    X(release, Py_DecRef, void(python_object *))                                                \
    X(has_error, PyErr_Occurred, python_object *(void))                                         \
    X(clear_error, PyErr_Clear, void(void))                                                     \
    X(of_sys, PySys_GetObject, python_object *(const char *))                                   \
    X(import, PyImport_ImportModule, python_object *(const char *))                             \
    X(find_item, PyDict_GetItemString, python_object *(python_object *, const char *))          \
    X(add_module, PyImport_AddModule, python_object *(const char *))                            \
    X(add_functions, PyModule_AddFunctions, int(python_object *, struct python_method *))       \
    X(attribute, PyObject_GetAttrString, python_object *(python_object *, const char *))        \
    X(call_method, PyObject_CallMethod,                                                         \
      python_object *(python_object *, const char *, const char *, ...))                        \
    X(new_function, PyCFunction_NewEx, python_object *(struct python_method *, void *, void *)) \
    X(new_method, PyInstanceMethod_New, python_object *(python_object *))                       \
    X(new_path, PyUnicode_DecodeFSDefault, python_object *(const char *))                       \
    X(as_text, PyUnicode_AsUTF8, const char *(python_object *))                                 \
    X(as_number, PyFloat_AsDouble, double(python_object *))

extern struct python {
    unsigned version, release_number; /* 11 and 2 for 3.11.2 */
    struct python_layout layout;
#define X(field, symbol, type) __typeof__(type) *field;
    PYTHON_SYMBOLS(X)
#undef X
} python;

/* False if the process has no CPython, or one that prof cannot read; `unknown` then names that. */
bool python_find(const char **unknown);

/* Has `hook` called for each code object that is to be freed. It must call the result in turn. */
typedef void code_deallocator(python_object *code);
code_deallocator *python_watch_code(code_deallocator *hook);

/* Fields of one of the interpreter's structures, or of a copy of it. */
static inline uintptr_t word_in(const void *structure, size_t offset)
{
    uintptr_t word;
    memcpy(&word, (const char *)structure + offset, sizeof word);
    return word;
}

static inline int32_t number_in(const void *structure, size_t offset)
{
    int32_t number;
    memcpy(&number, (const char *)structure + offset, sizeof number);
    return number;
}

static inline uint8_t byte_in(const void *structure, size_t offset)
{
    return ((const uint8_t *)structure)[offset];
}

/* Does a thread state keep its innermost frame in its C frame? */
static inline bool frame_is_in_c_frame(void)
{
    return python.version == 11 || python.version == 12;
}

/* The caller's innermost frame, or 0. It must hold the interpreter's lock. */
static inline uintptr_t running_frame(void)
{
    const void *holder = python.running_thread();
    if (frame_is_in_c_frame())
        holder = (const void *)word_in(holder, python.layout.thread.c_frame);
    return word_in(holder, python.layout.thread.frame);
}

static inline python_object *python_none(void)
{
    python.hold(python.none);
    return python.none;
}
