RUNTIME_SOURCES += $(wildcard runtime/top/*.c)
