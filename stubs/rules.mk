# What a user's build includes. Each file finds the rest from its own place, so the tree can move.
TAU_HEADERS := $(patsubst stubs/%,$(BUILD)/include/%,$(wildcard stubs/*.h))
TAU_OTHER_NAMES := $(BUILD)/include/Profile/Profiler.h
CMAKE_PACKAGE := $(BUILD)/lib/cmake/prof
PKG_CONFIG_FILES := $(patsubst %,$(BUILD)/lib/pkgconfig/%.pc,prof prof-null $(if $(HAVE_MPI),prof-mpi))
PRODUCTS += $(TAU_HEADERS) $(TAU_OTHER_NAMES) $(PKG_CONFIG_FILES) $(BUILD)/share/prof/Makefile.prof \
	$(CMAKE_PACKAGE)/profConfig.cmake $(CMAKE_PACKAGE)/profConfigVersion.cmake \
	$(LIBEXEC)/instrument.sh $(BUILD)/lib/libprof-null.a $(BUILD)/lib/libprof-null.so

$(TAU_HEADERS): $(BUILD)/include/%: stubs/%
$(CMAKE_PACKAGE)/profConfig.cmake: stubs/profConfig.cmake
$(LIBEXEC)/instrument.sh: stubs/instrument.sh
$(TAU_HEADERS) $(CMAKE_PACKAGE)/profConfig.cmake $(LIBEXEC)/instrument.sh:
	$(call say,COPY)
	$Qcp $< $@

$(TAU_OTHER_NAMES):
	$(call say,GEN)
	$Qecho '#include "../TAU.h"' >$@

# A Fortran program reaches the interposer only through MPI's own library, so it must be kept.
# runtime/mpi/link_stub.c says why the linker is not given libprof-mpi itself.
mpi_interposer = $(if $(HAVE_MPI),$(subst @,$1,$(KEPT_MPI_STUB)))
KEPT_MPI_STUB := -Wl,--push-state,--no-as-needed,@/prof/link-mpi-c.so,--pop-state
$(BUILD)/share/prof/Makefile.prof: private MPI_INTERPOSER = $(call mpi_interposer,$$(PROF_ROOT)/lib)
shown_by = $(if $(and $(HAVE_MPI),$1),$(filter $2,$(shell $1 -show 2>/dev/null)))
fill_in = sed $(foreach name,VERSION $1,-e 's|@$(name)@|$($(name))|') $< >$@

$(BUILD)/share/prof/Makefile.prof: private MPI_INCLUDE = $(call shown_by,$(MPICC),-I%)
$(BUILD)/share/prof/Makefile.prof: private MPI_C_LIBS = $(call shown_by,$(MPICC),-L% -l%)
$(BUILD)/share/prof/Makefile.prof: private MPI_FORTRAN_LIBS = $(call shown_by,$(MPIFC),-L% -l%)
$(BUILD)/share/prof/Makefile.prof: private FORTRAN_LIBS = $(if $(findstring gfortran,$(FC)),-lgfortran -lm)
$(BUILD)/share/prof/Makefile.prof: stubs/Makefile.prof.in config.mk
	$(call say,GEN)
	$Q$(call fill_in,CC CXX FC FORTRAN_LIBS MPI_INTERPOSER MPI_INCLUDE MPI_C_LIBS MPI_FORTRAN_LIBS)

$(CMAKE_PACKAGE)/profConfigVersion.cmake: stubs/profConfigVersion.cmake.in Makefile
	$(call say,GEN)
	$Q$(call fill_in,)

$(PKG_CONFIG_FILES): private PACKAGE = $(basename $(@F))
%/prof.pc: private DESCRIPTION = The API and runtime of the prof performance toolkit
%/prof.pc: private LIBRARIES = -lprof
%/prof-mpi.pc: private DESCRIPTION = prof with the measurement of MPI; link it before MPI
%/prof-mpi.pc: private LIBRARIES = $(call mpi_interposer,$${libdir}) -lprof
%/prof-null.pc: private DESCRIPTION = The API of prof with a library that does nothing
%/prof-null.pc: private LIBRARIES = -lprof-null
$(PKG_CONFIG_FILES): stubs/package.pc.in Makefile
	$(call say,GEN)
	$Q$(call fill_in,PACKAGE DESCRIPTION LIBRARIES)

$(GENERATED)/null_functions.h: $(RUNTIME_SO)
	$(call say,GEN)
	$Qnm -D --defined-only $< | \
	  awk '$$2 ~ /[TW]/ && $$3 ~ /^(prof[_0]|tau_|__prof_|__cyg_)/ { print "NULL_FUNCTION(" $$3 ")" }' >$@

$(OBJ)/stubs/null.o: $(GENERATED)/null_functions.h
NULL_OBJECTS := $(call objects,stubs/null.c runtime/probe/idle.c)
$(NULL_OBJECTS) $(BUILD)/lib/libprof-null.so: private FOLDER_FLAGS = -fPIC
# One member, so that the few functions that do something always replace the weak ones.
$(BUILD)/lib/libprof-null.a: $(NULL_OBJECTS)
	$(call say,AR)
	$Q$(CC) -r -nostdlib -o $(OBJ)/libprof-null.o $^ && rm -f $@ && $(AR) rcs $@ $(OBJ)/libprof-null.o
$(BUILD)/lib/libprof-null.so: $(NULL_OBJECTS)
	$(call say,LINK)
	$Q$(LINK) -shared -Wl,-soname,$(@F)
