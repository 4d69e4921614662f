PRODUCTS += $(PARTS)/caliper.so $(PARTS)/itt.so
$(PARTS)/caliper.so: $(call objects,runtime/annotations/caliper.c runtime/interpose/rebind.c)
$(PARTS)/itt.so: $(call objects,runtime/annotations/itt.c)
