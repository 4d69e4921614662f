#!/bin/sh
# shellcheck disable=SC2089,SC2090 # the wrappers split PROF_OPTIONS, and honour its quotes
# instrument.sh [OPTION...] COMPILER ARGUMENT...: the wrappers, as a prefix to any compiler.
# It takes their options, and TAU's, of which it ignores those that prof has no need for.
for option; do
    case $option in
    -optTauSelectFile=?*) PROF_OPTIONS="$PROF_OPTIONS '--prof-select=${option#*=}'" ;;
    -optKeepFiles) PROF_OPTIONS="$PROF_OPTIONS --prof-keep" ;;
    --prof-*) PROF_OPTIONS="$PROF_OPTIONS '$option'" ;;
    -opt*) ;;
    *) break ;;
    esac
    shift
done
if [ $# -eq 0 ]; then
    echo "prof: name the compiler after \$(PROF_COMPILER), as in: \$(PROF_COMPILER) gcc" >&2
    exit 2
fi
export PROF_OPTIONS
compiler=$1
shift
case ${compiler##*/} in
*++* | *cxx* | CC | mpiCC | *icp[cx]*) wrapper=cxx variable=PROF_CXX ;;
*fort* | *flang* | *f77* | *f9[05]* | *ifx* | ftn) wrapper=f90 variable=PROF_FC ;;
*) wrapper=cc variable=PROF_CC ;;
esac
exec env "$variable=$compiler" "${0%/*}/../../bin/prof_$wrapper.sh" "$@"
