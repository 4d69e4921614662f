RUNTIME_SOURCES += runtime/ranks/ranks.c
