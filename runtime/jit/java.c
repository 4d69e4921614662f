/* Java. The JVM is made to keep frame pointers, so its stacks are walked as any others are. Then
   its frames are replaced by the methods that they run, and by a few rows for its own work. */
#include <dlfcn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/attach/attach.h"
#include "runtime/format/jit_sections.h"
#include "runtime/format/scan.h"
#include "runtime/interpose/rebind.h"
#include "runtime/jit/java_compiled.h"
#include "runtime/jit/java_interpreted.h"
#include "runtime/system/system.h"

static struct place collector = {.method = &(const struct method){ROW_OF_COLLECTOR, "", 0}};
static struct place compiler = {.method = &(const struct method){ROW_OF_COMPILER, "", 0}};
static struct place runtime = {.method = &(const struct method){ROW_OF_JAVA, "", 0}};

static int (*_Atomic real_JNI_CreateJavaVM)(jvm_interface *vm, void **env, struct jvm_arguments *);
static bool has_launcher;

static bool has_any_prefix(const char *text, const char *const *prefixes)
{
    while (*prefixes && !scan_has_prefix(text, *prefixes))
        prefixes++;
    return *prefixes;
}

/* What the calling thread does, which runs no Java, by the name that HotSpot gives it. */
static struct place *own_work(void)
{
    static const char *const collectors[] = {"GC Thread", "G1 ",     "ZWorker",       "ZDriver",
                                             "ZDirector", "XWorker", "XDriver",       "Shenandoah",
                                             "ParGC",     "Gang ",   "RuntimeWorker", NULL};
    static const char *const compilers[] = {"C1 Compiler", "C2 Compiler", "JVMCI", "Sweeper", NULL};
    char name[16] = "";
    syscall(SYS_prctl, PR_GET_NAME, name);
    return has_any_prefix(name, collectors) ||
                   (java_is_collecting && scan_has_prefix(name, "VM Thread"))
               ? &collector
           : has_any_prefix(name, compilers) ? &compiler
                                             : &runtime;
}

/* What the JVM does for a method. NULL for a wait that the program has asked for. */
static struct place *work_for(const struct place *caller)
{
    static const char *const waits[] = {
        "java.lang.Object.wait", "java.lang.Thread.sleep", "jdk.internal.misc.Unsafe.park",
        "sun.misc.Unsafe.park",  "java.lang.ref.",         NULL};
    return has_any_prefix(caller->method->name, waits) ? NULL
           : java_is_collecting                        ? &collector
                                                       : &runtime;
}

/* The caller's stack pointer is just above the frame pointer and the return address. */
static struct place *method_in(struct memory *memory, const struct stack *stack, size_t at)
{
    uintptr_t address = stack->frames[at].offset;
    return !java_is_interpreter(address) ? java_compiled_at(address)
           : at + 1 < stack->count
               ? java_interpreted_at(memory, stack->stack_pointers[at + 1] - 2 * sizeof address)
               : NULL;
}

static void rewrite(struct unwinder *unwinder, pid_t thread, struct stack *stack)
{
    if (!real_JNI_CreateJavaVM && !has_launcher)
        return;
    uint32_t jvm =
        real_JNI_CreateJavaVM ? profrt_module_number(unwinder, real_JNI_CreateJavaVM) : UINT32_MAX;
    struct frame *frames = stack->frames;
    /* Frames are kept in place. Those of the JVM above the innermost method become one. */
    size_t kept = 0, up_to_java = 0;
    bool is_in_jvm = false;
    for (size_t i = 0; i < stack->count; i++) {
        struct frame frame = frames[i];
        struct place *place = is_generated(&frame) ? method_in(&unwinder->memory, stack, i) : NULL;
        if (place) {
            struct place *work = is_in_jvm && !up_to_java ? work_for(place) : NULL;
            if (work)
                frames[kept++] = frame_at(work);
            frames[kept++] = frame_at(place);
            up_to_java = kept;
        } else if (frame.module == jvm && !up_to_java) {
            is_in_jvm = true;
            kept = 0;
        } else if (!is_generated(&frame)) {
            if (frame.module != jvm && (up_to_java || !is_in_jvm))
                frames[kept++] = frame;
        } else if (!i) {
            struct place *stub = java_stub_at(frame.offset);
            frames[kept++] = frame_at(stub ? stub : &runtime);
        }
    }
    bool is_launcher = has_launcher && (thread ? thread : profrt_gettid()) == profrt_getpid();
    if (!up_to_java && (is_in_jvm || is_launcher)) {
        frames[0] = frame_at(thread ? &runtime : own_work());
        kept = 1;
        stack->is_complete = true;
    }
    /* The launcher's routines go, but for the first of the thread, which readers leave out. */
    if (up_to_java && has_launcher && kept > up_to_java) {
        frames[up_to_java] = frames[kept - 1];
        kept = up_to_java + stack->is_complete;
    }
    stack->count = kept;
}

/* A flag in JAVA_TOOL_OPTIONS would make the JVM print a line. The user's own flags come later,
   and so prevail. */
static int hook_JNI_CreateJavaVM(jvm_interface *vm, void **env, struct jvm_arguments *arguments)
{
    Dl_info library;
    void *handle = dladdr(real_JNI_CreateJavaVM, &library)
                       ? dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                       : NULL;
    struct jvm_arguments ours = *arguments;
    ours.options = places_allocate((size_t)++ours.count * sizeof *ours.options);
    if (!handle || !dlsym(handle, "gHotSpotVMStructs") || !ours.options)
        return real_JNI_CreateJavaVM(vm, env, arguments);
    ours.options->text = "-XX:+PreserveFramePointer";
    for (int32_t i = 0; i < arguments->count; i++)
        ours.options[i + 1] = arguments->options[i];
    int error = real_JNI_CreateJavaVM(vm, env, &ours);
    if (!error) {
        java_read_layout(handle);
        java_listen(*vm);
    }
    return error;
}

static void *dlsym_for_launcher(void *library, const char *name)
{
    void *address = dlsym(library, name);
    if (!address || strcmp(name, "JNI_CreateJavaVM") != 0 || address == hook_JNI_CreateJavaVM)
        return address;
    real_JNI_CreateJavaVM = address;
    return hook_JNI_CreateJavaVM;
}

static void *choose(const struct reference *reference)
{
    if (strcmp(reference->symbol, "dlsym") != 0 ||
        strcmp(basename(reference->object), "libjli.so") != 0)
        return reference->target;
    has_launcher = true;
    return dlsym_for_launcher;
}

/* The `java` command loads the JVM by name. Other programs are linked with it. */
const char *profrt_attach(const char *variable)
{
    (void)variable;
    static struct rebinding creation = {
        "JNI_CreateJavaVM", hook_JNI_CreateJavaVM, (void *)&real_JNI_CreateJavaVM, 0, false, false};
    if (places_start(rewrite, JAVA_MODULE)) {
        profrt_rebind(&creation, 1);
        profrt_rebind_each(choose);
    }
    return NULL;
}
