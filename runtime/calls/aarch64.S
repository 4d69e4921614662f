/* Between a caller and a patched function. X16 and X17 are free at any call, since a linker may put
   a veneer there. All other registers are kept. */
#include "runtime/calls/returns.h"

#define SAVED 160 /* X0 to X15, X18, the flags, X29 and X30 */

.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro pairs operation
    \operation x0, x1, [sp]
    \operation x2, x3, [sp, 16]
    \operation x4, x5, [sp, 32]
    \operation x6, x7, [sp, 48]
    \operation x8, x9, [sp, 64]
    \operation x10, x11, [sp, 80]
    \operation x12, x13, [sp, 96]
    \operation x14, x15, [sp, 112]
    \operation x29, x30, [sp, 144]
.endm

.macro save
    sub sp, sp, SAVED
    .cfi_adjust_cfa_offset SAVED
    pairs stp
    .cfi_offset x30, -8
    mrs x1, nzcv
    stp x18, x1, [sp, 128]
.endm

.macro restore
    ldp x18, x1, [sp, 128]
    msr nzcv, x1
    pairs ldp
    .cfi_restore x30
    add sp, sp, SAVED
    .cfi_adjust_cfa_offset -SAVED
.endm

    .text

/* X17 is the struct function. */
function calls_entry
    save
    mov x0, x17
    mov x1, sp
    bl calls_enter
    mov x17, x0
    mov x16, x1
    restore
    cbnz x16, 1f
    br x17
1:  br x16
end calls_entry

/* X30 follows the call in a stub, where there is the distance to the return address. */
function calls_exit
    ldrsw x16, [x30, 8]
    ldr x30, [x30, x16]
    save
    mov x1, x0
    add x0, sp, SAVED
    bl calls_leave
    restore
    ret
end calls_exit

.macro vectors operation
    .irp number, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
    \operation q\number, [sp, 16 + 16 * \number]
    .endr
.endm

function with_vectors_saved
    sub sp, sp, 528
    .cfi_adjust_cfa_offset 528
    mrs x2, fpsr
    stp x2, x30, [sp]
    .cfi_rel_offset x30, 8
    vectors str
    mov x2, x0
    mov x0, x1
    blr x2
    vectors ldr
    ldp x2, x30, [sp]
    .cfi_restore x30
    msr fpsr, x2
    add sp, sp, 528
    .cfi_adjust_cfa_offset -528
    ret
end with_vectors_saved

/* The rules find the return address as the exit does. libgcc tells frames apart by their base, and
   a stub has no frame, so its base is given as one byte above the true one. */
#define UNSIGNED_X30 0x8e, 0, 0x40, 0x24, 0x40, 0x25 /* X30 << 16 >> 16: the callee may have signed it */
    .p2align 12
function return_stubs
    .cfi_personality 0x1b, calls_unwind
    .cfi_def_cfa sp, 1
    .cfi_escape 0x16, 31, 2, 0x31, 0x1c                                 /* SP: base - 1 */
    .cfi_escape 0x10, 30, 12, UNSIGNED_X30, 0x12, 0x23, 8, 0x94, 4, 0x22 /* X30: at that + the distance */
    .set stub, 0
    .rept RETURN_STUBS
    blr x17
1:  b calls_exit
    nop
    .word return_addresses + 8 * stub - 1b
    .set stub, stub + 1
    .endr
end return_stubs

    .section .note.GNU-stack, "", %progbits
