PRODUCTS += $(LIBEXEC)/launch $(LIBEXEC)/as_compiler.sh

$(LIBEXEC)/launch: $(call objects,$(wildcard wrappers/launcher/*.c) \
	runtime/format/launched_rank.c runtime/format/job_link.c) $(SUPPORT_OBJECTS)
	$(call say,LINK)
	$Q$(LINK)

$(LIBEXEC)/as_compiler.sh: wrappers/launcher/as_compiler.sh
	$(call say,GEN)
	$Qcp $< $@ && chmod +x $@
