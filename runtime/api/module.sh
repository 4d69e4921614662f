#!/bin/sh
# Writes the source of module prof. It holds only interfaces, so it compiles to no code and any
# compiler can build its own prof.mod from it.

# subroutine NAME [ARGUMENT=TYPE]...
subroutine() {
    name=$1
    shift
    arguments=
    for argument; do
        arguments="$arguments${arguments:+, }${argument%%=*}"
    done
    echo "    subroutine $name($arguments)"
    for argument; do
        echo "      ${argument#*=} :: ${argument%%=*}"
    done
    echo "    end subroutine $name"
}

# generic NAME FIRST-ARGUMENT SUFFIX=TYPE...
generic() {
    stem=$1 first=$2
    shift 2
    echo "  interface $stem"
    for variant; do
        subroutine "$stem${variant%%=*}" "$first" "value=${variant#*=}, intent(in)"
    done
    echo "  end interface"
}

text='character(len=*), intent(in)'
int4='integer(selected_int_kind(9))'
int8='integer(selected_int_kind(18))'

cat <<END
! The interface to prof; doc/api.md describes it. A handle is an integer(prof_handle).
module prof
  implicit none
  integer, parameter :: prof_handle = selected_int_kind(18)
  interface
END
for kind in '' phase_ dynamic_ dynamic_phase_; do
    subroutine "prof_${kind}start" "name=$text"
    subroutine "prof_${kind}stop" "name=$text"
done
for kind in timer phase event; do
    subroutine "prof_${kind}_create" "handle=$int8, intent(out)" "name=$text"
done
for action in start stop; do
    subroutine "prof_timer_$action" "handle=$int8, intent(in)"
done
subroutine prof_metadata "name=$text" "value=$text"
for action in pause resume dump trace_begin trace_end; do
    subroutine "prof_$action"
done
echo "  end interface"
generic prof_param "key=$text" "=$int4" "_i8=$int8"
set -- "=real(selected_real_kind(15))" "_r4=real(selected_real_kind(6))" "_i4=$int4" "_i8=$int8"
for kind in event context_event; do
    generic "prof_$kind" "name=$text" "$@"
    generic "prof_${kind}_record" "handle=$int8, intent(in)" "$@"
done
echo "end module prof"
