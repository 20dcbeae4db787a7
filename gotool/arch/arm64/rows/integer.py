"""Integer instructions. Mostly, `{}` holds the 64-bit form and then the 32-bit one."""

ROWS = """
# Moves.
mov      MOV{D,WU}      {a,2}a0003e0   rm =rd                       | {op=add,}
mov      MOVD           91000000       rn.only =rd.sp               | op=add
mov      MOVD           91000000       rn.sp =rd.only               | op=add
movz     MOV{D,W}       {d,5}2800000   halfword{64,32} =rd          | op=add
movn     MOV{D,W}       {9,1}2800000   inverse{64,32} =rd           | op=add
orr      MOV{D,W}       {b,3}20003e0   mask{64,32} =rd.sp           | op=add
add      MOVD           91000000       address =rd.sp               | alias
mov[z,n] MOV[Z,N]{,W}   [5,1]2800000+{8,0}0000000  halfword{64,32} =rd
movk     MOVK{,W}       {f,7}2800000   halfword{64,32} ~rd
mov[z,n].{x,w} -        [5,1]2800000+{8,0}0000000  imm16 position{64,32} =rd
movk.{x,w}     -        {f,7}2800000   imm16 position{64,32} ~rd

# Addresses. Go ignores the n of `ADR n(PC)`, so there is no way to write what these decode to.
adr{,p}  -              {1,9}0000000   {relative,page} =rd
adr{,p}  ADR{,P}        {1,9}0000000   {relative,page} =rd          | alias

# Extensions. Go makes each a plain move when the source is ZR.
mov      MOVB,MOVBU,MOVH,MOVHU,MOVW,SXTB,SXTBW,SXTH,SXTHW,SXTW,UXTB,UXTBW,UXTH,UXTHW,UXTW  2a1f03e0  ZR =rd | alias
sxt{b,h,w} MOV{B,H,W},SXT{B,H,W}      93400000+{1,3,7}c00  rn =rd
ubfm       MOV{B,H}U,UXT{B,H}         d3400000+{1,3}c00    rn =rd
ubfm       UXTW                       d3407c00             rn =rd
[s,u]xt{b,h} [S,U]XT{B,H}W            [1,5]3000000+{1,3}c00  rn =rd

# Comparisons. With RSP, a register operand takes the extended encoding.
[cmp,cmn] [CMP,CMN]{,W}  [7,3]100001f+{8,0}0000000  addend rn.sp             | writes=NZCV
[cmp,cmn] [CMP,CMN]{,W}  [6,2]b00001f+{8,0}0000000  rm rn                    | writes=NZCV
[cmp,cmn] [CMP,CMN]{,W}  [6,2]b00001f+{8,0}0000000  shifted{64,32} rn        | writes=NZCV
[cmp,cmn] [CMP,CMN]{,W}  [6,2]b20401f+{80002000,0}  rm rn.only               | writes=NZCV
[cmp,cmn] [CMP,CMN]{,W}  [6,2]b20401f+{80002000,0}  nudged rn.only           | writes=NZCV
[cmp,cmn] [CMP,CMN]{,W}  [6,2]b20001f+{8,0}0000000  extended rn.sp           | writes=NZCV
tst       TST{,W}        {f,7}200001f               mask{64,32} rn           | writes=NZCV
tst       TST{,W}        {e,6}a00001f               rm rn                    | writes=NZCV
tst       TST{,W}        {e,6}a00001f               rotated{64,32} rn        | writes=NZCV
[ccmp,ccmn] [CCMP,CCMN]{,W}  [7,3]a400000+{8,0}0000000  cond rn rm nzcv      | reads=NZCV writes=NZCV
[ccmp,ccmn] [CCMP,CCMN]{,W}  [7,3]a400800+{8,0}0000000  cond rn imm5 nzcv    | reads=NZCV writes=NZCV

# Addition and subtraction. The trait op32 is op, but of the low 32 bits.
neg[,s]   NEG[,S]{,W}    [4,6]b0003e0+{8,0}0000000  rm =rd                   | writes=[,NZCV]
neg[,s]   NEG[,S]{,W}    [4,6]b0003e0+{8,0}0000000  shifted{64,32} =rd       | writes=[,NZCV]
[add,sub] [ADD,SUB]{,W}  [1,5]1000000+{8,0}0000000  addend rn.sp? =rd.sp     | {op,op32}=[add,sub]
[add,sub] [ADD,SUB]{,W}  [0,4]b000000+{8,0}0000000  rm rn? =rd               | {op,op32}=[add,sub] [,cancels]
[add,sub] [ADD,SUB]{,W}  [0,4]b000000+{8,0}0000000  shifted{64,32} rn? =rd
[add,sub] [ADD,SUB]{,W}  [0,4]b204000+{80002000,0}  rm rn.only? =rd.sp       | {op,op32}=[add,sub]
[add,sub] [ADD,SUB]{,W}  [0,4]b204000+{80002000,0}  rm rn.sp =rd.only        | {op,op32}=[add,sub]
[add,sub] [ADD,SUB]{,W}  [0,4]b204000+{80002000,0}  nudged rn.only? =rd.sp
[add,sub] [ADD,SUB]{,W}  [0,4]b204000+{80002000,0}  nudged rn.sp =rd.only
[add,sub] [ADD,SUB]{,W}  [0,4]b200000+{8,0}0000000  extended rn.sp? =rd.sp
[add,sub]s [ADD,SUB]S{,W}  [3,7]1000000+{8,0}0000000  addend rn.sp? =rd.30   | writes=NZCV {op,op32}=[add,sub]
[add,sub]s [ADD,SUB]S{,W}  [2,6]b000000+{8,0}0000000  rm rn? =rd    | writes=NZCV {op,op32}=[add,sub] [,cancels]
[add,sub]s [ADD,SUB]S{,W}  [2,6]b000000+{8,0}0000000  shifted{64,32} rn? =rd | writes=NZCV
[add,sub]s [ADD,SUB]S{,W}  [2,6]b204000+{80002000,0}  rm rn.only =rd.30      | writes=NZCV {op,op32}=[add,sub]
[add,sub]s [ADD,SUB]S{,W}  [2,6]b204000+{80002000,0}  nudged rn.only =rd.30  | writes=NZCV
[add,sub]s [ADD,SUB]S{,W}  [2,6]b200000+{8,0}0000000  extended rn.sp? =rd.30 | writes=NZCV
ngc[,s]   NGC[,S]{,W}    [5,7]a0003e0+{8,0}0000000  rm =rd                   | reads=NZCV writes=[,NZCV]
adc[,s]   ADC[,S]{,W}    [1,3]a000000+{8,0}0000000  rm rn? =rd               | reads=NZCV writes=[,NZCV]
sbc[,s]   SBC[,S]{,W}    [5,7]a000000+{8,0}0000000  rm rn? =rd               | reads=NZCV writes=[,NZCV] cancels
[adc,adcs,sbc,sbcs] [ADC,ADCS,SBC,SBCS]{,W}  [1,3,5,7]a1f0000+{8,0}0000000  is0 rn? =rd | alias

# Logic.
mvn       MVN{,W}        {a,2}a2003e0  rm =rd
mvn       MVN{,W}        {a,2}a2003e0  rotated{64,32} =rd
[and,orr,eor] [AND,ORR,EOR]{,W}  [1,3,5]2000000+{8,0}0000000  mask{64,32} rn? =rd.sp
[and,orr,eor] [AND,ORR,EOR]{,W}  [0,2,4]a000000+{8,0}0000000  rm rn? =rd     | [,,cancels]
[and,orr,eor] [AND,ORR,EOR]{,W}  [0,2,4]a000000+{8,0}0000000  rotated{64,32} rn? =rd
[bic,orn,eon] [BIC,ORN,EON]{,W}  [0,2,4]a200000+{8,0}0000000  rm rn? =rd     | cancels
[bic,orn,eon] [BIC,ORN,EON]{,W}  [0,2,4]a200000+{8,0}0000000  rotated{64,32} rn? =rd
ands          ANDS{,W}           {f,7}2000000      mask{64,32} rn? =rd       | writes=NZCV
[ands,bics]   [ANDS,BICS]{,W}    {e,6}a[0,2]00000  rm rn? =rd                | writes=NZCV [,cancels]
[ands,bics]   [ANDS,BICS]{,W}    {e,6}a[0,2]00000  rotated{64,32} rn? =rd    | writes=NZCV

# Shifts and bit fields.
[lsr,asr] [LSR,ASR]{,W}  [5,1]3007c00+{80408000,0}  immr{64,32} rn? =rd
lsl       LSL{,W}        {d34,530}00000             lsl{64,32} rn? =rd
ror       ROR{,W}        {93c,138}00000             imms{64,32} rn&rm? =rd
[lsl,lsr,asr,ror] [LSL,LSR,ASR,ROR]{,W}  {9,1}ac02[0,4,8,c]00  rm rn? =rd
extr      EXTR{,W}       {93c,138}00000             imms{64,32} rm rn =rd
[s,u]bfm  [S,U]BFM{,W}   [1,5]3000000+{80400000,0}  immr{64,32} rn imms{64,32} =rd
bfm       BFM{,W}        {b34,330}00000             immr{64,32} rn imms{64,32} ~rd
[rbit,rev16,clz,cls] [RBIT,REV16,CLZ,CLS]{,W}  {d,5}ac0[00,04,10,14]00  rn =rd
{rev,rev32,rev}      REV{,32,W}                {dac00c,dac008,5ac008}00  rn =rd

# Multiplication and division.
[mul,mneg]  [MUL,MNEG]{,W}    {9,1}b00[7,f]c00  rm rn? =rd
[madd,msub] [MADD,MSUB]{,W}   {9,1}b00[0,8]000  rm ra rn =rd
{s,u}[mull,mnegl]  {S,U}[MULL,MNEGL]   9b{2,a}0[7,f]c00  rm rn? =rd
{s,u}[maddl,msubl] {S,U}[MADDL,MSUBL]  9b{2,a}0[0,8]000  rm ra rn =rd
{s,u}mulh   {S,U}MULH         9b{4,c}07c00      rm rn? =rd
[u,s]div    [U,S]DIV{,W}      {9,1}ac00[8,c]00  rm rn? =rd
crc32[,c]{b,h,w,x} CRC32[,C]{B,H,W,X}  {1,1,1,9}ac0[4,5]{0,4,8,c}00  rm rn? =rd  | cpu=crc

# Conditional selection.
[cset,csetm]     [CSET,CSETM]{,W}      [1a9f07e0,5a9f03e0]+{8,0}0000000           opposite =rd        | reads=NZCV
[cinc,cinv,cneg] [CINC,CINV,CNEG]{,W}  [1a800400,5a800000,5a800400]+{8,0}0000000  opposite rn&rm =rd  | reads=NZCV
cs[el,inc,inv,neg] CS[EL,INC,INV,NEG]{,W}  [1,1,5,5]a800[0,4,0,4]00+{8,0}0000000  cond rn rm =rd      | reads=NZCV
cfinv     -              d500401f                                            | reads=NZCV writes=NZCV cpu=flagm
"""
