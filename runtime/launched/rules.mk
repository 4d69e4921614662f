RUNTIME_SHARED_SOURCES += $(wildcard runtime/launched/*.c)
