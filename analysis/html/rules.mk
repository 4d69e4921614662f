# The page's style sheets and scripts become one array in the prof command. Each script is a module
# of its own, and they run in this order. Any file in views/ is picked up.
PAGE_STYLES := $(sort $(wildcard analysis/html/page/*.css)) $(sort $(wildcard analysis/html/views/*.css))
PAGE_SCRIPTS := $(patsubst %,analysis/html/page/%.js,elements format state model runs table results chart grid) \
	$(sort $(wildcard analysis/html/views/*.js)) $(patsubst %,analysis/html/page/%.js,controls shell)

$(GENERATED)/page_code.inc: $(PAGE_STYLES) $(PAGE_SCRIPTS) analysis/html/views analysis/html/rules.mk
	$(call say,GEN)
	$Q{ echo '<style>'; cat $(PAGE_STYLES); echo '</style>'; \
	  for script in $(PAGE_SCRIPTS); do echo '<script type="module">'; cat $$script; echo '</script>'; done; \
	} | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@
$(OBJ)/analysis/html/document.o: $(GENERATED)/page_code.inc
