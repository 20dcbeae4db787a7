#include "textflag.h"

// func Sum(words []uint64) uint64
TEXT ·Sum(SB), NOSPLIT, $0-32
	MOVD  words_base+0(FP), R0
	MOVD  words_len+8(FP), R1
	MOVD  $0, R2
	LSR   $1, R1, R5
	CBZ   R5, tail

pairs:
	LDP.P 16(R0), (R3, R4)
	ADDS  R3, R2, R2
	ADDS  R4, R2, R2
	ADC   ZR, R2, R2
	SUB   $1, R5
	CBNZ  R5, pairs

tail:
	TBZ   $0, R1, done
	LDP   (R0), (R3, R4)
	ADDS  R3, R2, R2
	ADC   ZR, R2, R2

done:
	MOVD  R2, ret+24(FP)
	RET
