#include "textflag.h"

// func Sum(p []byte) uint64
TEXT ·Sum(SB), NOSPLIT, $0-32
	MOVV	p_base+0(FP), R4
	MOVV	p_len+8(FP), R5
	MOVV	R0, R6
loop:
	BEQ	R5, done
	MOVBU	(R4), R7
	ADDV	R7, R6
	ADDV	$1, R4
	ADDV	$-1, R5
	JMP	loop
done:
	MOVV	R6, ret+24(FP)
	RET

// func Xor(dst, a, b []byte)
TEXT ·Xor(SB), NOSPLIT, $0-72
	MOVV	dst_base+0(FP), R4
	MOVV	dst_len+8(FP), R5
	MOVV	a_base+24(FP), R6
	MOVV	b_base+48(FP), R7
	MOVV	R0, R8 // the index
words:
	ADDV	$8, R8, R9
	BLT	R5, R9, bytes
	MOVV	(R6)(R8), R10
	MOVV	(R7)(R8), R11
	XOR	R11, R10
	MOVV	R10, (R4)(R8)
	MOVV	R9, R8
	JMP	words
bytes:
	BEQ	R5, R8, done
	MOVBU	(R6)(R8), R10
	MOVBU	(R7)(R8), R11
	XOR	R11, R10
	MOVB	R10, (R4)(R8)
	ADDV	$1, R8
	JMP	bytes
done:
	RET
