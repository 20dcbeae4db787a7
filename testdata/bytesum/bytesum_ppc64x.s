//go:build ppc64 || ppc64le

#include "textflag.h"

// func Sum(p []byte) uint64
TEXT ·Sum(SB), NOSPLIT, $0-32
	MOVD	p_base+0(FP), R3
	MOVD	p_len+8(FP), R4
	MOVD	$0, R5
loop:
	CMP	R4, $0
	BEQ	done
	MOVBZ	(R3), R6
	ADD	R6, R5
	ADD	$1, R3
	ADD	$-1, R4
	BR	loop
done:
	MOVD	R5, ret+24(FP)
	RET

// func Xor(dst, a, b []byte)
TEXT ·Xor(SB), NOSPLIT, $0-72
	MOVD	dst_base+0(FP), R3
	MOVD	dst_len+8(FP), R4
	MOVD	a_base+24(FP), R5
	MOVD	b_base+48(FP), R6
	MOVD	$0, R7 // the index
words:
	ADD	$8, R7, R8
	CMP	R8, R4
	BGT	bytes
	MOVD	(R5)(R7), R9
	MOVD	(R6)(R7), R10
	XOR	R10, R9
	MOVD	R9, (R3)(R7)
	MOVD	R8, R7
	BR	words
bytes:
	CMP	R7, R4
	BEQ	done
	MOVBZ	(R5)(R7), R9
	MOVBZ	(R6)(R7), R10
	XOR	R10, R9
	MOVB	R9, (R3)(R7)
	ADD	$1, R7
	BR	bytes
done:
	RET
