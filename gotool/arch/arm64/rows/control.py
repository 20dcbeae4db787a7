"""Branches, exceptions, hints and system instructions."""

ROWS = """
b     JMP   14000000  far     | flow=jump
bl    CALL  94000000  far     | flow=call writes=R30
br    JMP   d61f0000  target  | flow=jump
blr   CALL  d63f0000  target  | flow=call writes=R30
blr   CALL  d63f0000  rn      | alias
ret   RET   d65f03c0          | flow=return reads=R30
ret   RET   d65f0000  target  | flow=return
b.{eq,ne,hs,lo,mi,pl,vs,vc}  B{EQ,NE,HS,LO,MI,PL,VS,VC}  5400000{0,1,2,3,4,5,6,7}  near  | flow=branch reads=NZCV
b.{hi,ls,ge,lt,gt,le}        B{HI,LS,GE,LT,GT,LE}        5400000{8,9,a,b,c,d}      near  | flow=branch reads=NZCV
b.{hs,lo}  B{CS,CC}      5400000{2,3}       near          | alias
b.{al,nv}  -             5400000{e,f}       near          | flow=jump
cb[z,nz]   CB[Z,NZ]{,W}  {b,3}[4,5]000000   rd near       | flow=branch
tb[z,nz]   TB[Z,NZ]      3[6,7]000000       bit rd close  | flow=branch

# Exceptions. Go lets the number be left out.
udf           UNDEF         00000000                 | flow=trap
udf           -             00000000      imm16low   | flow=trap
svc           SVC           d4000001      [,imm16]   | flow=syscall
{brk,hlt}     {BRK,HLT}     d4{2,4}00000  [,imm16]   | flow=trap
{hvc,smc}     {HVC,SMC}     d400000{2,3}  [,imm16]   | privileged
dcps{1,2,3}   DCPS{1,2,3}   d4a0000{1,2,3}  [,imm16] | privileged
{eret,drps}   {ERET,DRPS}   d6{9,b}f03e0             | flow=return privileged

# Hints, which a CPU that lacks them ignores.
{nop,yield,wfe,wfi,sev,sevl}  {NOOP,YIELD,WFE,WFI,SEV,SEVL}  d50320{1,3,5,7,9,b}f
[pac,aut]i{a,b}sp  [PAC,AUT]I{A,B}SP  d50323{3,7}f+[0,80]  | reads=R30,RSP writes=R30
auti{a,b}1716      AUTI{A,B}1716      d50321{9,d}f         | reads=R16,R17 writes=R17
bti    BTI    d503241f  landing
hint   HINT   d503201f  hint

# Barriers.
clrex          CLREX          d5033f5f
clrex          CLREX          d503305f         option
{dsb,dmb,isb}  {DSB,DMB,ISB}  d50330{9,b,d}f   option
sb             SB             d50330ff         | cpu=sb

# System registers.
mrs   MRS,MOVD  d53b4200  'NZCV =rd     | reads=NZCV
msr   MSR,MOVD  d51b4200  rd 'NZCV      | writes=NZCV
mrs   MRS,MOVD  d53b42a0  'DIT =rd      | cpu=dit
msr   MSR,MOVD  d51b42a0  rd 'DIT       | cpu=dit
mrs   MRS,MOVD  d5200000  readable =rd
msr   MSR,MOVD  d5000000  rd writable
msr   MSR,MOVD  d500001f  is0 writable  | alias
msr   MSR,MOVD  d503405f  state 'DIT    | cpu=dit
msr   MSR,MOVD  d50040bf  state 'SPSel  | privileged
msr   MSR       d50340{d,f}f  state '{DAIFSet,DAIFClr}  | privileged
mrs   -         d5300000  sysnumber =rd
msr   -         d5100000  rd sysnumber

# Cache and translation maintenance.
dc    DC         d5080000  usercache rd
dc    DC         d5080000  cache rd     | privileged
tlbi  TLBI       d508001f  tlball       | privileged
tlbi  TLBI       d5080000  tlbpart rd   | privileged
sys   SYS,AT,IC  d508001f  operation
sys   SYS,AT,IC  d5080000  operation rd
sysl  SYSL       d5280000  operation =rd
"""
