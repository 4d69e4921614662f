/* Routines with names and addresses of their own, which a compiler would take a minute over. */
    .macro empty
    .balign 16
    .type empty_\@, %function
empty_\@:
    ret
    .endm

    .text
    .balign 16
    .globl empty_routines
empty_routines:
    .rept 100000
    empty
    .endr

    .section .note.GNU-stack, "", %progbits
