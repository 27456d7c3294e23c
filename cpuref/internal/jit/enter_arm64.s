#include "textflag.h"

#define FLUSH_TO_ZERO (1<<24)

TEXT ·enter(SB), NOSPLIT, $16-16
	MRS  FPCR, R0
	MOVD R0, saved-8(SP)
	MOVD $FLUSH_TO_ZERO, R0
	MSR  R0, FPCR
	MOVD code+0(FP), R0
	MOVD context+8(FP), R20
	CALL (R0)
	MOVD saved-8(SP), R0
	MSR  R0, FPCR
	RET
