# Follows runtime/interpose/prototypes.awk, and lists OpenCL's functions.
{ print "CALL(" signature ")" }
