/* Between a caller and a patched function. A compiler that has seen the function may count on any
   register that it leaves alone, so all are kept. */
#include "runtime/calls/returns.h"

#define SAVED 72 /* bytes of general registers */

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro save registers:vararg
    .irp register, \registers
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
.endm

.macro restore registers:vararg
    .irp register, \registers
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
.endm

    .text

/* R11 is the struct function, and the caller's R11 is just below the return address. Where to go
   next is kept below the saved registers, in the zone that signals leave alone. */
function calls_entry
    lea -8(%rsp), %rsp
    .cfi_adjust_cfa_offset 8
    save r10, rax, r9, r8, rcx, rdx, rsi, rdi
    mov %r11, %rdi
    mov %rsp, %rsi
    call calls_enter
    mov %rax, -8(%rsp)
    mov %rdx, -16(%rsp)
    test %rdx, %rdx
    restore rdi, rsi, rdx, rcx, r8, r9, rax, r10, r11
    jnz 1f
    jmp *-SAVED-8(%rsp)
    /* The stub's call takes the place of the caller's, so the processor predicts both returns. */
1:  lea 8(%rsp), %rsp
    .cfi_adjust_cfa_offset -8
    jmp *-SAVED-24(%rsp)
end calls_entry

/* Entered as if the program's caller had called it. Assembly may return a result in the flags. */
function calls_exit
    save r11, r10, r9, r8, rcx, rdx, rsi, rdi, rax
    mov %rax, %rsi
    lahf
    seto %al
    save rax
    lea SAVED+16(%rsp), %rdi
    call calls_leave
    restore rax
    add $0x7f, %al
    sahf
    restore rax, rdi, rsi, rdx, rcx, r8, r9, r10, r11
    ret
end calls_exit

#define STATE_SIZE 2688 /* x87, SSE, AVX and AVX-512 */
#define STATE_MASK 0xe7
#define STATE_HEADER 512

function with_vectors_saved
    save rbp
    .cfi_rel_offset rbp, 0
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    sub $STATE_SIZE, %rsp
    and $-64, %rsp
    xchg %rdi, %rsi
    cmpb $0, has_xsave(%rip)
    je 1f
    xor %edx, %edx
    .irp offset, 0, 8, 16, 24, 32, 40, 48, 56
    mov %rdx, STATE_HEADER+\offset(%rsp)
    .endr
    mov $STATE_MASK, %eax
    xsave64 (%rsp)
    call *%rsi
    xor %edx, %edx
    mov $STATE_MASK, %eax
    xrstor64 (%rsp)
    jmp 2f
1:  fxsave64 (%rsp)
    call *%rsi
    fxrstor64 (%rsp)
2:  leave
    .cfi_def_cfa rsp, 8
    .cfi_restore rbp
    ret
end with_vectors_saved

/* The rules find a stub's return address through the operand of its PUSH. libgcc tells frames apart
   by their base, and a stub has no frame, so its base is given as one byte above the true one. */
#define PUSHED 0x80, 0, 0x3f, 0x1a, 0x30 + RETURN_STUB_PUSHED_AT, 0x2a, 0x33, 0x24 /* (RIP % 16 >= 10) * 8 */
#define AFTER_PUSH 0x80, 0, 0x09, 0xf0, 0x1a, 0x23, RETURN_STUB_PUSHED_AT          /* (RIP & -16) + 10 */
    .p2align 12
function return_stubs
    .cfi_personality 0x1b, calls_unwind
    .cfi_escape 0x0f, 11, 0x77, 1, PUSHED, 0x22                           /* base: RSP + 1 + pushed */
    .cfi_escape 0x16, 7, 2, 0x31, 0x1c                                    /* RSP: base - 1 */
    .cfi_escape 0x10, 16, 13, AFTER_PUSH, 0x12, 0x34, 0x1c, 0x94, 4, 0x22 /* RIP: at that + its distance */
    .set stub, 0
    .rept RETURN_STUBS
    call *-SAVED-16(%rsp)
    push return_addresses + 8 * stub(%rip)
    .byte 0xe9 /* a jump that is never shortened */
    .long calls_exit - . - 4
    int3
    .set stub, stub + 1
    .endr
end return_stubs

    .section .note.GNU-stack, "", @progbits
