# A program of its own, so that links do not load libclang and a crash in it only costs a fallback.
ifdef HAVE_CLANG
PRODUCTS += $(LIBEXEC)/instrument-c
GENERATED_HEADERS += $(GENERATED)/prelude_text.h $(GENERATED)/gcc_traits_text.h
LINT_FLAGS += $(CLANG_CFLAGS)

$(OBJ)/instrumentor/c/%.o: private EXTRA_FLAGS = $(CLANG_CFLAGS)
$(LIBEXEC)/instrument-c: $(call objects,$(wildcard instrumentor/c/*.c)) $(OBJ)/instrumentor.a
	$(call say,LINK)
	$Q$(LINK) $(CLANG_LIBS)

$(GENERATED)/prelude_text.h: instrumentor/c/prelude.h runtime/probe/probe.h
	$(call say,GEN)
	$Qfor level in 0 98 14; do for portable in 0 1; do \
	  $(CC) -E -P -I. -DPRELUDE_CXX=$$level -DPRELUDE_PORTABLE=$$portable -o $@.i $< || exit; \
	  tr -s ' \n' ' ' <$@.i | sed 's/["\\]/\\&/g; s/.*/#define PRELUDE_'$$level'_'$$portable' "&"\n/'; \
	done; done >$@

$(GENERATED)/gcc_traits_text.h: instrumentor/c/gcc_traits.hpp
	$(call say,GEN)
	$Qsed 's/["\\]/\\&/g; s/.*/"&\\n"/' $< >$@
endif
