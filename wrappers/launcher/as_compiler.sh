#!/bin/sh
# `prof make` links to this under each compiler's name, in a directory that it puts first in PATH.
self=$(readlink -f "$0")
exec "${self%/*}/../../bin/prof" "${0##*/}" "$@"
