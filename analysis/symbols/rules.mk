ANALYSIS_LEFT_OUT += $(addprefix analysis/symbols/,$(if $(HAVE_ELFUTILS),binary_absent.c,binary.c debug_info.c))
ANALYSIS_LIBS += -ldl
