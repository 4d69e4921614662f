/* The little that we use of JNI and JVMTI, whose specifications fix these numbers and layouts. So
   prof builds with no JDK, and works with whichever the user has. */
#pragma once

#include <stdint.h>

/* An environment points to a table of functions, and is the first argument of each. */
typedef void *const *const *jvm_interface;

enum {
    JNI_GET_ENV = 6, /* in a JavaVM's table */
    JVMTI_VERSION = 0x30010000,
};

/* The specification counts from 1. */
#define JVMTI(env, function, ...) \
    ((int (*)(jvm_interface, ...))(*(env))[JVMTI_##function - 1])(env, __VA_ARGS__)

enum {
    JVMTI_SET_EVENT_NOTIFICATION_MODE = 2,
    JVMTI_DEALLOCATE = 47,
    JVMTI_GET_CLASS_SIGNATURE = 48,
    JVMTI_GET_SOURCE_FILE_NAME = 50,
    JVMTI_GET_METHOD_NAME = 64,
    JVMTI_GET_METHOD_DECLARING_CLASS = 65,
    JVMTI_GET_LINE_NUMBER_TABLE = 70,
    JVMTI_SET_EVENT_CALLBACKS = 122,
    JVMTI_GENERATE_EVENTS = 123,
    JVMTI_ADD_CAPABILITIES = 142,
};

enum jvmti_event {
    FIRST_EVENT = 50,
    EVENT_COMPILED_METHOD_LOAD = 68,
    EVENT_DYNAMIC_CODE_GENERATED = 70,
    EVENT_GARBAGE_COLLECTION_START = 81,
    EVENT_GARBAGE_COLLECTION_FINISH = 82,
};

/* Bits of jvmtiCapabilities. */
enum {
    CAN_GET_SOURCE_FILE_NAME = 11,
    CAN_GET_LINE_NUMBERS = 12,
    CAN_GENERATE_COMPILED_METHOD_LOAD_EVENTS = 27,
    CAN_GENERATE_GARBAGE_COLLECTION_EVENTS = 31,
};

struct jvm_arguments {
    int32_t version, count;
    struct jvm_option {
        const char *text;
        void *extra;
    } * options;
    uint8_t ignores_unknown;
};

struct jvm_line {
    int64_t start; /* an index of bytecode */
    int32_t number;
};

/* HotSpot's `compile_info`, from jvmticmlr.h. Only a record of this kind has more than `next`. */
enum {
    INLINING_RECORD = 2
};

struct jvm_compile_record {
    int32_t kind, versions[2];
    const struct jvm_compile_record *next;
    int32_t count;
    const struct jvm_inlining {
        uintptr_t address; /* just past the instructions that it describes */
        int32_t depth;
        void *const *methods; /* innermost first */
        const int32_t *bytecodes;
    } * inlinings;
};
