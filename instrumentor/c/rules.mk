# A program of its own, so that links do not load libclang and a crash in it only costs a fallback.
ifdef HAVE_CLANG
PRODUCTS += $(LIBEXEC)/instrument-c
GENERATED_HEADERS += $(GENERATED)/probe_text.h
LINT_FLAGS += $(CLANG_CFLAGS)

$(OBJ)/instrumentor/c/%.o: private EXTRA_FLAGS = $(CLANG_CFLAGS)
$(LIBEXEC)/instrument-c: $(call objects,$(wildcard instrumentor/c/*.c)) $(OBJ)/instrumentor.a
	$(call say,LINK)
	$Q$(LINK) $(CLANG_LIBS)

$(GENERATED)/probe_text.h: runtime/probe/probe.h
	$(call say,GEN)
	$Q$(CC) -E -P -o $@.i $<
	$Qtr -s ' \n' ' ' <$@.i | sed 's/["\\]/\\&/g; s/.*/#define PROBE_TEXT "&"\n/' >$@
endif
