#include "runtime/jit/java_interpreted.h"

#include <dlfcn.h>

#include "runtime/jit/java_names.h"
#include "runtime/system/map.h"
#include "runtime/system/text.h"

enum {
    METHOD_IN_FRAME = -3 * (int)sizeof(void *)
};

/* X(type, field). The name of a class's file has moved from one type to another. */
#define FIELDS(X)                             \
    X(Method, _constMethod)                   \
    X(ConstMethod, _constants)                \
    X(ConstMethod, _name_index)               \
    X(ConstMethod, _signature_index)          \
    X(ConstantPool, _pool_holder)             \
    X(ConstantPool, _source_file_name_index)  \
    X(InstanceKlass, _source_file_name_index) \
    X(Klass, _name)                           \
    X(Symbol, _length)                        \
    X(Symbol, _body)

static struct {
#define X(type, field) uint64_t type##field;
    FIELDS(X)
#undef X
    uint64_t pool_size;
} layout;

/* A member of an entry in gHotSpotVMStructs or gHotSpotVMTypes, or one of the tables' own. */
static uint64_t exported(void *library, const char *name)
{
    const uint64_t *value = dlsym(library, name);
    return value ? *value : 0;
}

static uint64_t member(uint64_t entry, uint64_t offset)
{
    return *(const uint64_t *)(entry + offset);
}

void java_read_layout(void *library)
{
    uint64_t type_name = exported(library, "gHotSpotVMStructEntryTypeNameOffset");
    uint64_t field_name = exported(library, "gHotSpotVMStructEntryFieldNameOffset");
    uint64_t offset = exported(library, "gHotSpotVMStructEntryOffsetOffset");
    uint64_t stride = exported(library, "gHotSpotVMStructEntryArrayStride");
    for (uint64_t entry = exported(library, "gHotSpotVMStructs"); entry && member(entry, type_name);
         entry += stride) {
#define X(type, field)                                            \
    if (!strcmp((const char *)member(entry, type_name), #type) && \
        !strcmp((const char *)member(entry, field_name), #field)) \
        layout.type##field = member(entry, offset);
        FIELDS(X)
#undef X
    }
    type_name = exported(library, "gHotSpotVMTypeEntryTypeNameOffset");
    stride = exported(library, "gHotSpotVMTypeEntryArrayStride");
    for (uint64_t entry = exported(library, "gHotSpotVMTypes"); entry && member(entry, type_name);
         entry += stride)
        if (!strcmp((const char *)member(entry, type_name), "ConstantPool"))
            layout.pool_size = member(entry, exported(library, "gHotSpotVMTypeEntrySizeOffset"));
}

/* 0 if there is no such structure, or it cannot be read. */
static uintptr_t field_of(struct memory *memory, uintptr_t structure, uint64_t offset, size_t size)
{
    uintptr_t value = 0;
    return structure && memory_read(memory, structure + offset, &value, size) ? value : 0;
}

#define POINTER_IN(structure, field) field_of(memory, structure, layout.field, sizeof(void *))
#define SHORT_IN(structure, field) field_of(memory, structure, layout.field, sizeof(uint16_t))

static const char *read_symbol(struct memory *memory, uintptr_t symbol,
                               char text[LONGEST_JAVA_NAME])
{
    size_t length = SHORT_IN(symbol, Symbol_length);
    length = length < LONGEST_JAVA_NAME ? length : LONGEST_JAVA_NAME - 1;
    text[length && memory_read(memory, symbol + layout.Symbol_body, text, length) ? length : 0] =
        '\0';
    return text;
}

static uintptr_t constant(struct memory *memory, uintptr_t pool, size_t index)
{
    return index ? field_of(memory, pool, layout.pool_size + index * sizeof pool, sizeof pool) : 0;
}

struct place *java_interpreted_at(struct memory *memory, uintptr_t frame_pointer)
{
    uintptr_t method = field_of(memory, frame_pointer, (uint64_t)METHOD_IN_FRAME, sizeof method);
    uintptr_t fixed = POINTER_IN(method, Method_constMethod);
    uintptr_t pool = POINTER_IN(fixed, ConstMethod_constants);
    uintptr_t own_name = constant(memory, pool, SHORT_IN(fixed, ConstMethod_name_index));
    /* The addresses of a class that is unloaded go to others. */
    struct place *place =
        layout.pool_size && own_name
            ? place_of_key(profrt_pair_key(profrt_pair_key(method, pool), own_name))
            : NULL;
    if (!place || place->method)
        return place;
    char class[LONGEST_JAVA_NAME], part[LONGEST_JAVA_NAME], signature[LONGEST_JAVA_NAME];
    char name[LONGEST_JAVA_NAME];
    uintptr_t holder = POINTER_IN(pool, ConstantPool_pool_holder);
    read_symbol(memory, POINTER_IN(holder, Klass_name), class);
    read_symbol(memory, constant(memory, pool, SHORT_IN(fixed, ConstMethod_signature_index)),
                signature);
    if (!*class || *signature != '(')
        return NULL;
    java_method_name(name, class, read_symbol(memory, own_name, part), signature);
    size_t source = layout.ConstantPool_source_file_name_index
                        ? SHORT_IN(pool, ConstantPool_source_file_name_index)
                    : layout.InstanceKlass_source_file_name_index
                        ? SHORT_IN(holder, InstanceKlass_source_file_name_index)
                        : 0;
    read_symbol(memory, constant(memory, pool, source), part);
    place->method = method_new(name, java_file_name(signature, class, part), 0);
    return place->method ? place : NULL;
}
