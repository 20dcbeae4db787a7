#include "textflag.h"

// func Parity(p []byte) byte
TEXT ·Parity(SB), NOSPLIT, $0-25
	MOVD	p_base+0(FP), R0
	MOVD	p_len+8(FP), R1
	MOVD	ZR, R2
words:
	CMP	$8, R1
	BLT	tail
	MOVD.P	8(R0), R18_PLATFORM
	EOR	R18_PLATFORM, R2
	SUB	$8, R1
	B	words
tail:
	CBZ	R1, fold
	MOVD	(R0), R3 // load a whole word, and shift out what is past the end
	NEG	R1<<3, R4
	LSL	R4, R3
	EOR	R3, R2
fold:
	EOR	R2>>32, R2
	EOR	R2>>16, R2
	EOR	R2>>8, R2
	MOVB	R2, ret+24(FP)
	RET
