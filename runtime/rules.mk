# libprof is the core, plus the libc-only parts that add themselves to RUNTIME_SOURCES.
# An optional part is a library of its own:  $(PARTS)/NAME.so: $(call objects,...)  with PART_LIBS.
CORE_SOURCES := $(wildcard $(patsubst %,runtime/%/*.c,system record output core))
FORMAT_SOURCES := $(wildcard runtime/format/*.c)
RUNTIME_SOURCES += $(FORMAT_SOURCES) $(filter-out %_shared.c %_static.c,$(CORE_SOURCES))
RUNTIME_SHARED_SOURCES += $(filter %_shared.c,$(CORE_SOURCES))
RUNTIME_STATIC_SOURCES += $(filter %_static.c,$(CORE_SOURCES))
RUNTIME_SO := $(BUILD)/lib/libprof.so
OBJCOPY = $$($(CC) -print-prog-name=objcopy)
RUNTIME_A := $(BUILD)/lib/libprof.a
PRODUCTS += $(RUNTIME_SO) $(RUNTIME_A)

RUNTIME_FLAGS = -fPIC -fno-plt -fno-semantic-interposition -ftls-model=initial-exec \
	$(call SANITIZER_FLAGS,$(RUNTIME_SANITIZE))
$(OBJ)/runtime/%.o $(PARTS)/%.so $(RUNTIME_SO): private FOLDER_FLAGS = $(RUNTIME_FLAGS)

# Bound at load, because signal handlers and the watcher must never enter the dynamic linker.
RUNTIME_LINK = $(LINK) -shared -Wl,-z,now,-z,nodelete,-Bsymbolic-functions,-soname,$(@F)

$(RUNTIME_SO): $(call objects,$(RUNTIME_SOURCES) $(RUNTIME_SHARED_SOURCES))
	$(call say,LINK)
	$Q$(RUNTIME_LINK) -static-libgcc -Wl,--as-needed,--exclude-libs,ALL -pthread -ldl

# What the wrappers link against. It shows only the toolkit's own names, so that calling `signal` or
# `_exit` does not make a program without probes depend on the runtime.
PRODUCTS += $(PARTS)/link/libprof.so
$(PARTS)/link/libprof.so: $(RUNTIME_SO)
	$(call say,LINK)
	$Qreadelf -W --dyn-syms $< | awk '$$7 != "UND" && tolower($$8) ~ /^_*(prof|tau|cyg_prof)[a-z0-9_]*$$/ { \
	  print $$4 == "FUNC" ? "void " $$8 "(void) {}" : ($$4 == "TLS" ? "__thread " : "") "char " $$8 "[" $$3 "];" }' | \
	  $(CC) -x c -w -fPIC -shared -nostdlib -Wl,-soname,$(@F) -o $@ -

# One member, so that a static link takes the parts that nothing refers to by name.
$(OBJ)/libprof.o: $(call objects,$(RUNTIME_SOURCES) $(RUNTIME_STATIC_SOURCES))
	$(call say,LINK)
	$Q$(CC) -r -nostdlib -o $@ $^ && $(OBJCOPY) --localize-hidden $@
$(RUNTIME_A): $(OBJ)/libprof.o
	$(call say,AR)
	$Qrm -f $@ && $(AR) rcs $@ $<

# A static program's own `access` would take the place of the C library's, but not of `__access`.
# Only libc.a has such names, so this form is for programs that are linked with -static.
RESERVED_ALIASES := /:$$/ { member = $$1 } !member { wanted[$$2] } \
	member && $$2 ~ /^[TWi]$$/ { at[$$3] = member $$1 } \
	END { print "\043"; for (name in wanted) if (name in at && at[name] == at["__" name]) print name, "__" name }
PRODUCTS += $(PARTS)/link/libprof.a
$(PARTS)/link/libprof.a: $(OBJ)/libprof.o
	$(call say,GEN)
	$Q{ nm -u $<; nm $$($(CC) -print-file-name=libc.a); } 2>/dev/null | awk '$(RESERVED_ALIASES)' >$(OBJ)/aliases
	$Q$(OBJCOPY) --redefine-syms=$(OBJ)/aliases $< $(OBJ)/libprof_static.o
	$Qrm -f $@ && $(AR) rcs $@ $(OBJ)/libprof_static.o

# Symbolic, because every part has a `profrt_part` of its own.
$(PARTS)/%.so: $(RUNTIME_SO)
	$(call say,LINK)
	$Q$(RUNTIME_LINK) $(RUNTIME_SO) -Wl,-Bsymbolic,-rpath,'$$ORIGIN/..' $(PART_LIBS)
