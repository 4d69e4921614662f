# Bash completion for prof and pprof. Commands, options and formats come from their own --help.
_prof() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command=("$1") words
    if [[ ${1##*/} == prof ]]; then
        command+=("${COMP_WORDS[1]}")
    fi
    if [[ ${1##*/} == prof && $COMP_CWORD == 1 ]]; then
        words=$("$1" --help | awk '/^  [a-z]/ { print $1 }')
    elif [[ ${command[1]-} == make || ${command[1]-} == *cc || ${command[1]-} == *++ ]]; then
        return
    elif [[ $previous == --format ]]; then
        words=$("${command[@]}" --help | awk '/^      [a-z]/ { print $1 }')
    elif [[ $current == -* ]]; then
        words=$("${command[@]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+')
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _prof prof pprof
