RUNTIME_SHARED_SOURCES += runtime/attach/attach_shared.c
