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

# libprof-mpi defines MPI's symbols, and the part behind it measures. Neither needs an MPI to build.
MPI_PART_OBJECTS := $(call objects,$(wildcard runtime/mpi/part/*.c))
MPI_STUBS := $(patsubst %,$(PARTS)/link-mpi-%.so,c mpif f08 sessions any)
MPI_GENERATOR := $(OBJ)/runtime/mpi/generate
PRODUCTS += $(BUILD)/lib/libprof-mpi.so $(BUILD)/lib/libprof-mpi.a $(PARTS)/mpi.so $(MPI_STUBS)
$(PARTS)/mpi.so: $(MPI_PART_OBJECTS) $(call objects,runtime/mpi/weak_references.c runtime/interpose/rebind.c)
$(PARTS)/mpi.so: private PART_LIBS = -pthread
$(OBJ)/runtime/mpi/%.o: private EXTRA_FLAGS = -fvisibility=hidden
# dlsym must pass requests on by a jump, whatever CFLAGS says.
$(OBJ)/runtime/mpi/lookup.o: private EXTRA_FLAGS = -fvisibility=hidden -O2 -fno-sanitize=all

# The tests' programs include mpi.h.
LINT_FLAGS += $(if $(MPICC),$$($(MPICC) -show | xargs printf '%s\n' | sed -n 's/^-I/-isystem/p'))

$(MPI_GENERATOR): runtime/mpi/generate.c runtime/mpi/entry.h
	$(call say,LINK)
	$Q$(CC) $(COMMON_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.c,$^)

$(GENERATED)/mpi_symbols.c: $(MPI_GENERATOR) runtime/mpi/routines.txt
	$(call say,GEN)
	$Q$^ >$@

# For a static link: the profiling names that the configured MPI's archives define, if it has any.
$(GENERATED)/mpi_archives.txt: config.mk
	$(call say,GEN)
	$Qshown=$$($(or $(MPIFC),$(MPICC),true) -show | xargs printf '%s\n'); \
	for directory in $$(echo "$$shown" | sed -n 's/^-L//p'); do \
	  for name in $$(echo "$$shown" | sed -n 's/^-lmpi/libmpi/p'); do \
	    nm -g --defined-only "$$directory/$$name.a" 2>/dev/null; done; done | grep -i ' pmpi' >$@ || true
$(GENERATED)/mpi_static_c.c $(GENERATED)/mpi_static_fortran.c: $(GENERATED)/mpi_static_%.c: \
		$(MPI_GENERATOR) runtime/mpi/routines.txt $(GENERATED)/mpi_archives.txt
	$(call say,GEN)
	$Q$(wordlist 1,2,$^) $* $(lastword $^) >$@

# Thousands of one-line routines: debugging information and -O2 would only slow the build.
$(OBJ)/runtime/mpi/mpi_%.o: $(GENERATED)/mpi_%.c runtime/mpi/entry.h
	$(call say,CC)
	$Q$(CC) -I. -O1 -fPIC -fvisibility=hidden -fno-stack-protector -c -o $@ $<

MPI_ENTRY := $(call objects,runtime/mpi/entry.c)
$(BUILD)/lib/libprof-mpi.so: private FOLDER_FLAGS = $(RUNTIME_FLAGS)
$(BUILD)/lib/libprof-mpi.so: $(MPI_ENTRY) $(addprefix $(OBJ)/runtime/mpi/,lookup.o resolve_shared.o mpi_symbols.o)
	$(call say,LINK)
	$Q$(RUNTIME_LINK) -Wl,--as-needed -ldl -pthread

$(BUILD)/lib/libprof-mpi.a: $(MPI_ENTRY) $(MPI_PART_OBJECTS) \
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
