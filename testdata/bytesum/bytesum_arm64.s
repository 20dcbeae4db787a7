#include "textflag.h"

// func Sum(p []byte) uint64
TEXT ·Sum(SB), NOSPLIT, $0-32
	MOVD	p_base+0(FP), R0
	MOVD	p_len+8(FP), R1
	MOVD	ZR, R2
loop:
	CBZ	R1, done
	MOVBU.P	1(R0), R3
	ADD	R3, R2
	SUB	$1, R1
	B	loop
done:
	MOVD	R2, ret+24(FP)
	RET

// func Xor(dst, a, b []byte)
TEXT ·Xor(SB), NOSPLIT, $0-72
	MOVD	dst_base+0(FP), R0
	MOVD	dst_len+8(FP), R1
	MOVD	a_base+24(FP), R2
	MOVD	b_base+48(FP), R3
words:
	CMP	$8, R1
	BLT	bytes
	MOVD.P	8(R2), R4
	MOVD.P	8(R3), R5
	EOR	R5, R4
	MOVD.P	R4, 8(R0)
	SUB	$8, R1
	B	words
bytes:
	CBZ	R1, done
	MOVBU.P	1(R2), R4
	MOVBU.P	1(R3), R5
	EOR	R5, R4
	MOVB.P	R4, 1(R0)
	SUB	$1, R1
	B	bytes
done:
	RET
