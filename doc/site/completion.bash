# Bash completion for prof and pprof. Commands, options and formats come from their own --help.
# Where it offers nothing, bash completes file names.
_prof_help() {
    local program=${1/#\~\//$HOME/}
    "$program" "${@:2}" --help 2>/dev/null
}

_prof() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command=("$1") commands="" words=""
    COMPREPLY=()
    # Bash makes three words of --format=csv.
    [[ $current == = ]] && current=
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ ${1##*/} == prof ]]; then
        commands=$(_prof_help "$1" | awk '/^  [a-z]/ { print $1 }')
        command+=("${COMP_WORDS[1]}")
    fi
    if [[ $commands && ($COMP_CWORD == 1 || ${command[1]} == help) ]]; then
        words="$commands --help --version"
    elif [[ $commands ]] && ! grep -vx make <<<"$commands" | grep -qxF -- "${command[1]}"; then
        return # the words are make's or a compiler's
    elif [[ ${command[1]-} == run && $previous == -- ]]; then
        [[ $current == */* ]] || mapfile -t COMPREPLY < <(compgen -c -- "$current")
        return
    elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
        return
    elif [[ ${command[1]-} == export && ($previous == -f || $previous == --format) ]]; then
        words=$(_prof_help "${command[@]}" | awk '/^      [a-z]/ { print $1 }')
    elif [[ $current == -* ]]; then
        words=$(_prof_help "${command[@]}" | grep -oE '^  (-[a-z-]+, )*-[a-z-]+' | grep -oE -- '--[a-z-]+')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _prof prof pprof
