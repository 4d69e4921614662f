# Reads waits.c, then `objdump -T` of the C library. For each routine that waits.c wraps, writes the
# versions that are the same code as today's: as directives, or with -v script=1 as a version script.
# An older version that is other code, such as the first pthread_cond_wait, is left alone.
FNR == NR {
    if (sub(/^ *X\(/, "") && sub(/, THREAD_.*/, ""))
        wrapped[$0] = 1
    next
}

($NF in wrapped) && !/\*UND\*/ {
    version = $(NF - 1)
    if (!gsub(/[()]/, "", version))
        current[$NF] = $1
    count++
    names[count] = $NF
    versions[count] = version
    addresses[count] = $1
}

END {
    if (script)
        print "PROF_INTERNAL { local: __wrap_pthread_*; __wrap_sem_*; __wrap_mtx_*; __wrap_cnd_*; __wrap_thrd_*; };"
    for (i = 1; i <= count; i++) {
        name = names[i]
        if (addresses[i] != current[name] || versions[i] !~ /^GLIBC/ || done[name, versions[i]]++)
            continue
        alias = "__wrap_" name "_" i
        if (!script)
            printf "__asm__(\".globl %s; .set %s, __wrap_%s; .symver %s, %s@%s\");\n",
                alias, alias, name, alias, name, versions[i]
        else if (!listed[versions[i]]++)
            print versions[i] " {};"
    }
}
