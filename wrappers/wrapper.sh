#!/bin/sh
# Stands in for the compiler, and adds prof's probes. See --prof-help.
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) ;; *) self=./$self ;; esac
exec "${self%/*}/../libexec/prof/compile" @WRAPPER@ "$@"
