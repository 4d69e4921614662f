ANALYSIS_LEFT_OUT += $(addprefix analysis/symbols/,$(if $(HAVE_ELFUTILS),binary_absent.c,binary.c debug_info.c linkage.c package.c python_methods.c sections.c variables.c))
ANALYSIS_CFLAGS += $(ZSTD_CFLAGS)
ANALYSIS_LIBS += -ldl $(ZSTD_LIBS)
