# The generator of large profiles, in test/support, writes the format.
$(OBJ)/test_support.a: $(call objects,runtime/format/format.c runtime/format/writer.c)

# What the MPI compilers add to a command line, for the wrappers. Empty without MPI.
GENERATED_HEADERS += $(GENERATED)/mpi_commands.h
$(GENERATED)/mpi_commands.h: config.mk runtime/mpi/rules.mk
	$(call say,GEN)
	$Qshown() { [ -z "$$1" ] || $$1 -show $$2 2>/dev/null | tr -d '\n' | sed 's/["\\]/\\&/g'; }; \
	{ $(foreach v,MPICC MPICXX MPIFC,printf '#define SHOWN_%s "%s"\n' \
	  $v "$$(shown '$($v)')" STATIC_$v "$$(shown '$($v)' '-static x.o')";) \
	  printf '#define SHOWN_OPEN_MPICC "%s"\n' "$$(shown mpicc.openmpi)"; } >$@

ifdef HAVE_MPI
# libprof-mpi defines MPI's symbols. The part behind it is built once for each MPI: the configured
# one, and any other that Debian has installed beside it.
in_path = $(firstword $(wildcard $(if $(findstring /,$1),$1,$(addsuffix /$1,$(subst :, ,$(PATH))))))
is_configured = $(filter $(realpath $(call in_path,$(firstword $(MPICC)))),$(realpath $(call in_path,$1)))
OTHER_MPIS := $(foreach mpi,mpich openmpi,$(if $(call in_path,mpicc.$(mpi)),$(if \
	$(call is_configured,mpicc.$(mpi)),,$(if $(wildcard /usr/lib/*/pkgconfig/$(subst openmpi,ompi,$(mpi)).pc),$(mpi)))))
MPI_FLAVOURS := configured $(OTHER_MPIS)
mpicc_of = $(if $(filter configured,$1),$(MPICC),mpicc.$1)
MPI_PART_SOURCES := $(wildcard runtime/mpi/part/*.c)
mpi_objects_of = $(if $(filter configured,$1),$(call objects,$(MPI_PART_SOURCES)),\
	$(MPI_PART_SOURCES:runtime/mpi/part/%.c=$(OBJ)/runtime/mpi/$1/%.o))
MPI_PARTS := $(MPI_FLAVOURS:%=$(PARTS)/mpi-%.so)
MPI_STUBS := $(patsubst %,$(PARTS)/link-mpi-%.so,c mpif f08 sessions any)
MPI_HEADERS := $(MPI_FLAVOURS:%=$(GENERATED)/mpi-%.i)
MPI_GENERATOR := $(OBJ)/runtime/mpi/generate
PRODUCTS += $(BUILD)/lib/libprof-mpi.so $(BUILD)/lib/libprof-mpi.a $(MPI_PARTS) $(MPI_STUBS)

# The flags that begin with -I or -D, and those for the linker, as the shell will find them.
mpi_cflags = $$($(call mpicc_of,$1) -show | xargs printf '%s\n' | sed -n 's/^-I/-isystem/p; /^-D/p')
mpi_libs = $$($(call mpicc_of,$1) -show | xargs printf '%s\n' | sed -n '/^-[lL]/p; /^-Wl,/p; /^-Xlinker/{p;n;p}')
LINT_FLAGS += $(call mpi_cflags,configured)

define MPI_FLAVOUR
$(GENERATED)/mpi-$1.flags: config.mk
	$$(call say,GEN)
	$$Qecho $$(call mpi_cflags,$1) >$$@
$(call mpi_objects_of,$1): $(GENERATED)/mpi-$1.flags
$(call mpi_objects_of,$1): private EXTRA_FLAGS = -fvisibility=hidden @$(GENERATED)/mpi-$1.flags
$(OBJ)/runtime/mpi/$1/%.o: runtime/mpi/part/%.c | $$(GENERATED_HEADERS) $(GENERATED)/config.h
	$$(call say,CC)
	$$Q$$(CC) $$(COMMON_FLAGS) $$(CFLAGS) $$(FOLDER_FLAGS) $$(EXTRA_FLAGS) -MMD -MP -c -o $$@ $$<
$(PARTS)/mpi-$1.so: $(call mpi_objects_of,$1)
$(PARTS)/mpi-$1.so: private PART_LIBS = -Wl,--as-needed $$(call mpi_libs,$1) -pthread
endef
$(foreach flavour,$(MPI_FLAVOURS),$(eval $(call MPI_FLAVOUR,$(flavour))))

$(GENERATED)/mpi-%.i: $(GENERATED)/mpi-%.flags
	$(call say,GEN)
	$Qecho '#include <mpi.h>' | $(CC) @$< -E -P -x c -o $@ -

# An MPI is known at run time by the soname of its library.
$(call objects,runtime/mpi/resolve_shared.c analysis/doctor/mpi.c): $(GENERATED)/mpi_flavours.h
$(GENERATED)/mpi_flavours.h: $(MPI_PARTS)
	$(call say,GEN)
	$Qfor part in $^; do printf '{"%s", "%s"},\n' $${part##*/} \
	  "$$(readelf -d $$part | sed -n 's/.*NEEDED.*\[\(libmpi.*\)\]/\1/p' | head -n 1)"; done >$@

$(MPI_GENERATOR): runtime/mpi/generate.c runtime/mpi/entry.h
	$(call say,LINK)
	$Q$(CC) $(COMMON_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

$(GENERATED)/mpi_symbols.c: $(MPI_GENERATOR) $(MPI_HEADERS)
	$(call say,GEN)
	$Q$^ >$@

# For a static link: the profiling names that the configured MPI's archives define, if it has any.
$(GENERATED)/mpi_archives.txt: config.mk
	$(call say,GEN)
	$Qshown=$$($(or $(MPIFC),$(MPICC)) -show | xargs printf '%s\n'); \
	for directory in $$(echo "$$shown" | sed -n 's/^-L//p'); do \
	  for name in $$(echo "$$shown" | sed -n 's/^-lmpi/libmpi/p'); do \
	    nm -g --defined-only "$$directory/$$name.a" 2>/dev/null; done; done | grep -i ' pmpi' >$@ || true
$(GENERATED)/mpi_static_%.c: $(MPI_GENERATOR) $(GENERATED)/mpi_archives.txt $(GENERATED)/mpi-configured.i
	$(call say,GEN)
	$Q$< --static $* $(wordlist 2,3,$^) >$@

# Thousands of one-line routines: debugging information and -O2 would only slow the build.
$(OBJ)/runtime/mpi/mpi_%.o: $(GENERATED)/mpi_%.c runtime/mpi/entry.h
	$(call say,CC)
	$Q$(CC) -I. -O1 -fPIC -fvisibility=hidden -fno-stack-protector -c -o $@ $<

MPI_ENTRY := $(call objects,runtime/mpi/entry.c)
$(MPI_ENTRY) $(OBJ)/runtime/mpi/resolve_shared.o: private EXTRA_FLAGS = -fvisibility=hidden
$(BUILD)/lib/libprof-mpi.so: private FOLDER_FLAGS = $(RUNTIME_FLAGS)
$(BUILD)/lib/libprof-mpi.so: $(MPI_ENTRY) $(addprefix $(OBJ)/runtime/mpi/,resolve_shared.o mpi_symbols.o)
	$(call say,LINK)
	$Q$(RUNTIME_LINK) -Wl,--as-needed -ldl

$(BUILD)/lib/libprof-mpi.a: $(MPI_ENTRY) $(call mpi_objects_of,configured) \
		$(addprefix $(OBJ)/runtime/mpi/,resolve_static.o mpi_static_c.o mpi_static_fortran.o)
	$(call say,AR)
	$Qrm -f $@ && $(AR) rcs $@ $^

STARTERS_c := MPI_Init MPI_Init_thread
STARTERS_mpif := mpi_init_ mpi_init_thread_ mpi_init__ mpi_init_thread__
STARTERS_f08 := mpi_init_f08_ mpi_init_thread_f08_
STARTERS_sessions := MPI_Session_init mpi_session_init_ mpi_session_init__ mpi_session_init_f08_
STARTERS_any := $(STARTERS_c) $(STARTERS_mpif) $(STARTERS_f08)
WITNESS_any := PMPI_Init
WITNESS_sessions := PMPI_Session_init
WITNESS_c := PMPI_Init
WITNESS_mpif := pmpi_init_
WITNESS_f08 := mpi_finalize_f08_
$(MPI_STUBS): $(PARTS)/link-mpi-%.so: runtime/mpi/link_stub.c
	$(call say,LINK)
	$Q$(CC) -shared -fPIC -nostdlib -Wl,-soname,libprof-mpi.so -o $@ $< \
	  -DWITNESS=$(WITNESS_$*) -D'STARTERS=$(STARTERS_$*:%=STARTS_MPI(%))'
endif
