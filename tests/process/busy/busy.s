//go:build arm64 || ppc64 || ppc64le || loong64

#include "textflag.h"

#ifdef GOARCH_arm64
#define MOV MOVD
#define LOADB MOVBU
#define IF_ZERO(r, label) CBZ r, label
#else
#ifdef GOARCH_loong64
#define MOV MOVV
#define LOADB MOVBU
#define ADD ADDV
#define IF_ZERO(r, label) BEQ r, label
#else
#define MOV MOVD
#define LOADB MOVBZ
#define IF_ZERO(r, label) CMP r, $0; BEQ label
#endif
#endif

// Each function is right until its last argument is 1.

TEXT ·addWords(SB), NOSPLIT, $0-32
	MOV dst+0(FP), R4
	MOV a+8(FP), R5
	MOV b+16(FP), R6
	MOV 8(R5), R7
	MOV 8(R6), R8
	ADD R7, R8
	MOV R8, 8(R4)
	MOV strays+24(FP), R9
	ADD R9, R6
	LOADB 15(R6), R7 // past the end
	RET

TEXT ·increment(SB), NOSPLIT, $0-32
	MOV p_base+0(FP), R4
	MOV p_len+8(FP), R5
	ADD R4, R5
	LOADB -1(R5), R6
	ADD $1, R6
	MOVB R6, -1(R5)
	MOV strays+24(FP), R9
	IF_ZERO(R9, done)
	MOVB R9, -64(R4) // before the start
done:
	RET

TEXT ·first(SB), NOSPLIT, $0-25
	MOV s_base+0(FP), R4
	LOADB (R4), R5
	MOVB R5, ret+24(FP)
	MOV strays+16(FP), R9
	IF_ZERO(R9, done)
	MOVB R9, 1(R4) // to a string
done:
	RET

TEXT ·second(SB), NOSPLIT, $0-17
	MOV p+0(FP), R4
	LOADB 1(R4), R5
	MOVB R5, ret+16(FP)
	MOV strays+8(FP), R9
	ADD R9, R4
	LOADB 1(R4), R6 // past the slice
	RET

TEXT ·unset(SB), NOSPLIT, $32-24
	MOV R14, register+0(FP)
	MOV local-24(SP), R4
	MOV R4, frame+8(FP)
	RET

TEXT ·clear(SB), NOSPLIT, $32-0
	MOV $0, R14
	MOV R14, local-24(SP)
	RET
