# The manual, man pages and site files as they are installed; the demo; install and dist.
MAN_PAGES := $(patsubst doc/man/%,$(BUILD)/share/man/man1/%,$(wildcard doc/man/*.1))
MAN_ALIASES := $(patsubst %,$(BUILD)/share/man/man1/prof_%.sh.1,cxx f90 f77)
MANUAL := $(patsubst doc/%,$(BUILD)/share/doc/prof/%,$(wildcard doc/*.md doc/*.png doc/format/*.md doc/internals/*.md doc/examples/*))
COMPLETIONS := $(addprefix $(BUILD)/share/bash-completion/completions/,prof pprof)
MODULE_FILE := $(BUILD)/share/modulefiles/prof/$(VERSION)
PRODUCTS += $(MAN_PAGES) $(MAN_ALIASES) $(MANUAL) $(COMPLETIONS) $(MODULE_FILE)

$(MANUAL): $(BUILD)/share/doc/prof/%: doc/%
$(COMPLETIONS): doc/site/completion.bash
$(MODULE_FILE): doc/site/modulefile
$(MANUAL) $(COMPLETIONS) $(MODULE_FILE):
	$Qmkdir -p $(@D) && cp $< $@

$(MAN_ALIASES):
	$Qmkdir -p $(@D) && echo '.so man1/prof_cc.sh.1' >$@

# A line "@HELP COMMAND..." in a page becomes what that command prints, so the two cannot drift.
$(MAN_PAGES): $(BUILD)/share/man/man1/%: doc/man/% $(BUILD)/bin/prof $(BUILD)/bin/pprof \
		$(BUILD)/bin/prof_cc.sh $(LIBEXEC)/compile
	$(call say,GEN)
	$Qawk -v version=$(VERSION) -v bin=$(BUILD)/bin ' \
	  /^@HELP / { command = "PROF_OPTIONS= PROF_CC=cc " bin "/" substr($$0, 7); print ".nf"; \
	    while ((command | getline line) > 0) { gsub(/\\/, "\\e", line); gsub(/-/, "\\-", line); print "\\&" line } \
	    print ".fi"; next } \
	  { sub(/@VERSION@/, version); print }' $< >$@

.PHONY: demo install uninstall dist
demo: all
	$Qmkdir -p $(BUILD)/demo
	cd $(BUILD)/demo && ../bin/prof_cc.sh -O2 -o primes "$(CURDIR)/doc/examples/primes.c"
	cd $(BUILD)/demo && ./primes && ../bin/pprof

# The build tree's own folders are copied whole, and the list of their files stays for uninstall.
INSTALLED_FOLDERS := bin include lib libexec share
MANIFEST = $(DESTDIR)$(PREFIX)/share/prof/installed-files
install: all
	mkdir -p "$(DESTDIR)$(PREFIX)/share/prof"
	cd $(BUILD) && find $(INSTALLED_FOLDERS) ! -type d | sort >installed-files
	tar -C $(BUILD) -cf - --mode=go-w,a+rX -T $(BUILD)/installed-files | \
	  (umask 022 && tar -C "$(DESTDIR)$(PREFIX)" -xf - --no-same-owner)
	install -m 644 $(BUILD)/installed-files "$(MANIFEST)"

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && xargs rm -f <share/prof/installed-files
	cd "$(DESTDIR)$(PREFIX)" && folders=$$(xargs dirname <share/prof/installed-files | grep / | sort -ru) && \
	  rm share/prof/installed-files && rmdir -p --ignore-fail-on-non-empty $$folders 2>/dev/null || true

dist:
	git archive --prefix=prof-$(VERSION)/ -o prof-$(VERSION).tar.gz HEAD
