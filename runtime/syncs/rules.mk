RUNTIME_SOURCES += $(wildcard runtime/syncs/*.c)
