CALLS_MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
CALLS_DEMANGLER := $(wildcard $(shell $(CC) -print-file-name=libsupc++.a))
CALLS_SOURCES_x86_64 := $(if $(HAVE_CAPSTONE),$(wildcard runtime/calls/x86_*.c runtime/x86/*.c))
CALLS_SOURCES_aarch64 := runtime/calls/aarch64_patch.c

ifneq ($(and $(CALLS_SOURCES_$(CALLS_MACHINE)),$(CALLS_DEMANGLER)),)
CALLS_SOURCES := $(filter-out runtime/calls/x86_% runtime/calls/aarch64_%,$(wildcard runtime/calls/*.c)) \
	$(CALLS_SOURCES_$(CALLS_MACHINE)) runtime/interpose/rebind.c runtime/names/source_name.c
CALLS_LIBS := $(if $(filter x86_64,$(CALLS_MACHINE)),$(CAPSTONE_LIBS))
PRODUCTS += $(PARTS)/calls.so
$(PARTS)/calls.so: $(call objects,$(CALLS_SOURCES) $(filter-out %/part.c,$(wildcard runtime/select/*.c))) \
	$(OBJ)/runtime/calls/$(CALLS_MACHINE).o
$(PARTS)/calls.so: private PART_LIBS = $(CALLS_DEMANGLER) -Wl,--version-script=runtime/calls/calls.map $(CALLS_LIBS)
endif

ifeq ($(CALLS_MACHINE)$(HAVE_CAPSTONE),x86_641)
$(BUILD)/test/unit/moving_test: $(call objects,$(addprefix runtime/,calls/library.c calls/x86_move.c \
	calls/x86_survey.c interpose/rebind.c x86/decode.c x86/work.c \
	$(patsubst %,system/%.c,elf_file loaded_elf system text)))
$(BUILD)/test/unit/moving_test: private TEST_LIBS = $(CAPSTONE_LIBS)
endif

$(OBJ)/runtime/calls/%.o: private EXTRA_FLAGS = $(CAPSTONE_CFLAGS) -fvisibility=hidden
# These run while the program's vector registers are live; see registers.h.
$(call objects,$(addprefix runtime/calls/,calls.c sizes.c signatures.c)): private EXTRA_FLAGS = \
	-fvisibility=hidden -mgeneral-regs-only -fno-sanitize=all \
	$(if $(filter aarch64,$(CALLS_MACHINE)),-mno-outline-atomics)

$(OBJ)/runtime/calls/%.o: runtime/calls/%.S runtime/calls/returns.h
	$(call say,AS)
	$Q$(CC) -I. -c -o $@ $<
