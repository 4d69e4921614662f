RUNTIME_SOURCES += $(wildcard runtime/sites/*.c)
