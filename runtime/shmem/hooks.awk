# Follows runtime/interpose/prototypes.awk, and writes a hook for each of OpenSHMEM's functions.
# The standard's names are regular, so they say what a call moves. Parameters are known by their
# types and places, since each implementation names them in its own way.

# An element's size is in the name, or else is that of what the first pointer points to.
function bytes(    i, text) {
    if (match(name, /(put|get|cast|collect|alltoalls?)(8|16|32|64|128)/)) {
        text = substr(name, RSTART, RLENGTH)
        gsub(/[a-z]/, "", text)
        text = text / 8
    }
    for (i = 1; !text && i <= count; i++)
        if (types[i] ~ /\*/)
            text = "sizeof *" names[i]
    # In the routines for one element, a size_t is the value itself.
    for (i = 1; i <= count && name !~ /_p$|_atomic_/; i++)
        if (types[i] ~ /size_t$/ || names[i] == "nreduce")
            text = text " * (uint64_t)" names[i]
    return text
}

function peer() {
    return types[1] == "shmem_ctx_t" ? "PE_IN_WORLD(" names[1] ", " names[count] ")" : names[count]
}

function members(    i) {
    for (i = 1; i <= count; i++)
        if (tolower(names[i]) == "pe_size")
            return names[i]
    return count && types[1] == "shmem_team_t" ? "real_shmem_team_n_pes(" names[1] ")" : "ALL_PES"
}

function access(kind, is_fetched) {
    return "profrt_shmem_access(made, " kind ", " is_fetched ", " peer() ", " bytes() ")"
}

function collective(kind, size) {
    return "profrt_shmem_collective(made, " kind ", " members() ", " size ")"
}

function starts() {
    return name ~ /^(shmem_init(_thread)?|start_pes)$/
}

function beginning() {
    if (name == "shmem_global_exit")
        return "profrt_shmem_abort(" names[1] ")"
    return starts() ? "profrt_shmem_starts()" : ""
}

function ending(    has_peer) {
    has_peer = count > 1 && types[count] == "int"
    if (name == "shmem_finalize")
        return "profrt_shmem_ended(made, &region)"
    if (starts())
        return "profrt_shmem_started(made, real_shmem_my_pe(), real_shmem_n_pes())"
    if (has_peer && name ~ /_(i?b?put|p$)/)
        return access("SHMEM_PUTS", "false")
    if (has_peer && name ~ /_(i?b?get|g$)/)
        return access("SHMEM_GETS", "true")
    if (has_peer && name ~ /_atomic_|_(c?swap|f?add|f?inc|fetch|set)$/)
        return access("SHMEM_UPDATES", name ~ /_fetch(_nbi)?$/ ? "true" : "false")
    if (name ~ /_(barrier|sync)(_all)?$|alloc|align$|free$/)
        return collective("SHMEM_NO_DATA", 0)
    if (name ~ /_broadcast/)
        return collective("SHMEM_BROADCASTS", bytes())
    if (name ~ /_f?collect/)
        return collective("SHMEM_COLLECTS", bytes())
    if (name ~ /_alltoall/)
        return collective("SHMEM_EXCHANGES", bytes())
    if (name ~ /_(to_all|reduce|inscan|exscan)$/)
        return collective("SHMEM_REDUCES", bytes())
    return "profrt_shmem_leave(made)"
}

{
    pointers = pointers "static __typeof__(" name ") *real_" name ";\n"
    hooks = hooks (type ~ /^ *void *$/ ? "HOOK_WITHOUT_RESULT(" : "HOOK(") signature ", " \
        beginning() ", " ending() ")\n"
    list = list "    REBINDING(" name ", 0),\n"
}

END { printf "#include \"runtime/shmem/hooks.h\"\n\n%s\n%s\nHOOK_ALL(\n%s)\n", pointers, hooks, list }
