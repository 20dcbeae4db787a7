"""NEON's moves, permutations and integer instructions.

Where a line has several arrangements, the first is the vector form, and the others are the scalar and
half-precision ones. Go has no syntax for those, so their operands are in the order that Go would give them.
"""

ROWS = """
# Moves. `{}` holds the element sizes.
mov   VMOV       0ea01c00             vn.B&vm.B =vd.B
dup   VDUP,VMOV  0e0{1,2,4,8}0c00     rn =vd.{B,H,S,D}
dup   VDUP       0e0{1,2,4,8}0400     vn.{B,H,S,D}@index =vd.{B,H,S,D}
dup   VDUP,VMOV  5e0{1,2,4,8}0400     vn.{B,H,S,D}@index =vd
ins   VMOV       4e0{1,2,4,8}1c00     rn ~vd.{B,H,S,D}@index
ins   VMOV       6e0{1,2,4,8}0400     vn.{B,H,S,D}@source ~vd.{B,H,S,D}@index
umov  VMOV       {0e01,0e02,0e04,4e08}3c00  vn.{B,H,S,D}@index =rd
movi  VMOVI      0f00e400             byte =vd.B
smov.w  -  0e0{1,2}2c00      vn.{B,H}@index =rd
smov    -  4e0{1,2,4}2c00    vn.{B,H,S}@index =rd
[movi,mvni] -  [0,2]f00{0,8}400  byte bytes{32,16} =vd.{S,H}
[orr,bic]   -  [0,2]f00{1,9}400  byte bytes{32,16} +vd.{S,H}
{movi,mvni}.msl - {0,2}f00c400   byte ones =vd.S
movi.mask   -  {6,2}f00e400      byte =vd.{D2,d}
fmov        -  {0f00f4,2f00f4,0f00fc}00  vfloat =vd.{S,D,H}  | cpu={,,fp16}

# Permutations.
[uzp,trn,zip]{1,2}  V[UZP,TRN,ZIP]{1,2}  0e000800+[1,2,3]000+{0,4000}  vm.T vn.T =vd.T
ext       VEXT        {2,6}e000000                 start{8,16} vm.B{8,16} vn.B{8,16} =vd.B{8,16} | selects
tb[l,x]   VTB[L,X]    0e00{0,2,4,6}000+[0,1000]    vm.B {1,2,3,4}*vn.B16 [=,+]vd.B
rev{64,32,16} VREV{64,32,16}  {0e200,2e200,0e201}800  vn.{BHS,BH,B} =vd.{BHS,BH,B}
{cnt,rbit}    V{CNT,RBIT}     {0e2,2e6}05800          vn.B =vd.B

# Arithmetic and logic.
{and,orr,eor}  V{AND,ORR,EOR}  {0e2,0ea,2e2}01c00  vm.B vn.B =vd.B        | {,,cancels}
{bsl,bit,bif}  V{BSL,BIT,BIF}  2e{6,a,e}01c00      vm.B vn.B +vd.B
{add,sub}      V{ADD,SUB}      {0,2}e208400        vm.T vn.T =vd.T        | {,cancels}
{add,sub}      V{ADD,SUB}      {5,7}ee08400        vm vn? =vd             | {,cancels}
{cmtst,cmeq}   V{CMTST,CMEQ}   {0,2}e208c00        vm.T vn.T =vd.T        | {,cancels}
addp           VADDP           0e20bc00            vm.T vn.T =vd.T
u{max,min}     VU{MAX,MIN}     2e206{4,c}00        vm.BHS vn.BHS =vd.BHS
{addv,uaddlv}  V{ADDV,UADDLV}  {0e31b,2e303}800    vn.across =vd
uaddw{,2}      VUADDW{,2}      {2,6}e201000        vm.{low,high} vn.wide =vd.wide
pmull{,2}      VPMULL{,2}      {0,4}e20e000        vm.B{8,16} vn.B{8,16} =vd.H8
pmull{,2}      VPMULL{,2}      {0,4}ee0e000        vm.D{1,2} vn.D{1,2} =vd.Q1  | cpu=aes

# Integers, from two sources of one size.
{bic,orn}                V{BIC,ORN}        0e{6,e}01c00         vm.B vn.B =vd.B        | cancels
[s,u]{hadd,rhadd}        V[S,U]{,R}HADD    [0,2]e20{0,1}400     vm.BHS vn.BHS =vd.BHS
[s,u]{hsub,abd}          -                 [0,2]e20{2,7}400     vm.BHS vn.BHS =vd.BHS
[s,u]{maxp,minp}         V[S,U]{MAX,MIN}P  [0,2]e20a{4,c}00     vm.BHS vn.BHS =vd.BHS
{smax,smin,mul}          V{SMAX,SMIN,MUL}  0e20{64,6c,9c}00     vm.BHS vn.BHS =vd.BHS
{saba,uaba,mla,mls}      {-,-,VMLA,VMLS}   {0,2,0,2}e20{7c,7c,94,94}00  vm.BHS vn.BHS +vd.BHS
pmul                     -                 2e209c00             vm.B vn.B =vd.B
[s,u]q{add,sub,shl}      V[S,U]Q{ADD,SUB,SHL}  [0,2]e20{0,2,4}c00  vm.T vn.T =vd.T
[s,u]qrshl               -                 [0,2]e205c00         vm.T vn.T =vd.T
[s,u]q{add,sub,shl,rshl} -                 [5,7]e20{0,2,4,5}c00 vm.t vn.t =vd.t
cm{gt,ge,hi,hs}          VCM{GT,GE,HI,HS}  {0,0,2,2}e203{4,c,4,c}00  vm.T vn.T =vd.T
[s,u]{shl,rshl}          {V[S,U]SHL,-}     [0,2]e20{4,5}400     vm.T vn.T =vd.T
{cmgt,cmge,sshl,srshl}   -                 5ee0{34,3c,44,54}00  vm.d vn.d =vd.d
{cmhi,cmhs,ushl,urshl}   -                 7ee0{34,3c,44,54}00  vm.d vn.d =vd.d
{cmtst,cmeq}             -                 {5,7}ee08c00         vm.d vn.d =vd.d
sq{,r}dmulh              -  {0,2}e20b400+[0,5]0000000  vm.[HS,hs] vn.[HS,hs] =vd.[HS,hs]
sqrdml{a,s}h             -  [2,7]e008{4,c}00         vm.[HS,hs] vn.[HS,hs] +vd.[HS,hs]  | cpu=rdm

# Integers, from one source.
not                      VNOT              2e205800             vn.B =vd.B
{cls,clz}                V{CLS,CLZ}        {0,2}e204800         vn.BHS =vd.BHS
[abs,neg]                {V[ABS,NEG],-}    [0,2]e20b800+{0,50c00000}  vn.{T,d} =vd.{T,d}
sq[abs,neg]              {VSQ[ABS,NEG],-}  [0,2]e207800+{0,5}0000000  vn.{T,t} =vd.{T,t}
{su,us}qadd              -  {0,2}e203800+[0,5]0000000  vn.[T,t] +vd.[T,t]
cm[gt,eq,lt,ge,le]  {VCM[GT,EQ,LT,GE,LE],-}  [0,0,0,2,2]e20[8,9,a,8,9]800+{0,50c00000}  is0 vn.{T,d} =vd.{T,d}
[s,u]{addlp,adalp}       -  [0,2]e20{2,6}800         vn.BHS {=,+}vd.paired
[s,u]{maxv,minv}         V[S,U]{MAX,MIN}V  [0,2]e3{0,1}a800     vn.across =vd
saddlv                   -  0e303800                 vn.across =vd
addp                     -  5ef1b800                 vn.D2 =vd.d
u{recpe,rsqrte}          -  {0,2}ea1c800             vn.S =vd.S

# Widening and narrowing. `[]` holds the low half and then the high half.
s{addl,subl,abdl}[,2]  -                [0,4]e20{0,2,7}000  vm.[low,high] vn.[low,high] =vd.wide
u{addl,subl,abdl}[,2]  -                [2,6]e20{0,2,7}000  vm.[low,high] vn.[low,high] =vd.wide
{s,u}mull[,2]          V{S,U}MULL[,2]   [0,4]e20c000+{0,2}0000000  vm.[low,high] vn.[low,high] =vd.wide
{s,u}abal[,2]          -                [0,4]e205000+{0,2}0000000  vm.[low,high] vn.[low,high] +vd.wide
sml{a,s}l[,2]          VSML{A,S}L[,2]   [0,4]e20{8,a}000    vm.[low,high] vn.[low,high] +vd.wide
uml{a,s}l[,2]          VUML{A,S}L[,2]   [2,6]e20{8,a}000    vm.[low,high] vn.[low,high] +vd.wide
sqd{mlal,mlsl,mull}[,2]     -  [0,4]e20{9,b,d}000    vm.[low,high] vn.[low,high] {+,+,=}vd.wideHS
sqd{mlal,mlsl,mull}         -  5e20{9,b,d}000        vm.hs vn.hs {+,+,=}vd.widened
{sadd,ssub,usub}w[,2]       -  {0,0,2}e20{1,3,3}000+[0,4]0000000      vm.[low,high] vn.wide =vd.wide
{add,sub,radd,rsub}hn[,2]   -  {0,0,2,2}e20{4,6,4,6}000+[0,4]0000000  vm.wide vn.wide [=,~]vd.[low,high]
{,sq,uq}xtn[,2]        V{,SQ,UQ}XTN[,2] {0,0,2}e21{2,4,4}800+[0,4]0000000  vn.wide [=,~]vd.[low,high]
sqxtun[,2]             VSQXTUN[,2]      [2,6]e212800        vn.wide [=,~]vd.[low,high]
{sqxtn,sqxtun,uqxtn}        -  {5,7,7}e21{4,2,4}800  vn.widened =vd.narrow
shll[,2]                    -  [2,6]e213800          vn.[low,high] =vd.wide

# Shifts. `{}` holds the element sizes.
[shl,sli]        V[SHL,SLI]        [0,2]f{08,10,20,40}5400      left{8,16,32,64} vn.{B,H,S,D} [=,~]vd.{B,H,S,D}
[ushr,usra,sri]  V[USHR,USRA,SRI]  2f{08,10,20,40}[0,1,4]400    right{8,16,32,64} vn.{B,H,S,D} [=,+,~]vd.{B,H,S,D}
uxtl    VUXTL    2f{08,10,20}a400  vn.{B8,H4,S2} =vd.{H8,S4,D2}
uxtl2   VUXTL2   6f{08,10,20}a400  vn.{B16,H8,S4} =vd.{H8,S4,D2}
ushll   VUSHLL   2f{08,10,20}a400  left{8,16,32} vn.{B8,H4,S2} =vd.{H8,S4,D2}
ushll2  VUSHLL2  6f{08,10,20}a400  left{8,16,32} vn.{B16,H8,S4} =vd.{H8,S4,D2}
[sshr,srshr,urshr]  [VSSHR,VSRSHR,-]  [0,0,2]f{08,10,20,40}[0,2,2]400  right{8,16,32,64} vn.{B,H,S,D} =vd.{B,H,S,D}
[ssra,srsra,ursra]    -  [0,0,2]f{08,10,20,40}[1,3,3]400  right{8,16,32,64} vn.{B,H,S,D} +vd.{B,H,S,D}
[sqshl,uqshl,sqshlu]  [VSQSHL,VUQSHL,-]  [0,2,2]f{08,10,20,40}[7,7,6]400  left{8,16,32,64} vn.{B,H,S,D} =vd.{B,H,S,D}
[sqshl,uqshl,sqshlu]  -  [5,7,7]f{08,10,20,40}[7,7,6]400  left{8,16,32,64} vn.{b,h,s,d} =vd.{b,h,s,d}
[s,u]{shr,sra,rshr,rsra} -  [5,7]f40{0,1,2,3}400          right64 vn.d {=,+,=,+}vd.d
{shl,sli,sri}         -  {5f405,7f405,7f404}400           {left,left,right}64 vn.d {=,~,~}vd.d
sxtl                  VSXTL    0f{08,10,20}a400           vn.{B8,H4,S2} =vd.{H8,S4,D2}
sxtl2                 VSXTL2   4f{08,10,20}a400           vn.{B16,H8,S4} =vd.{H8,S4,D2}
sshll                 VSSHLL   0f{08,10,20}a400           left{8,16,32} vn.{B8,H4,S2} =vd.{H8,S4,D2}
sshll2                VSSHLL2  4f{08,10,20}a400           left{8,16,32} vn.{B16,H8,S4} =vd.{H8,S4,D2}
[,r,sq,sqr]shrn   [VSHRN,-,-,-]   0f{08,10,20}[84,8c,94,9c]00  right{8,16,32} vn.{H8,S4,D2} =vd.{B8,H4,S2}
[,r,sq,sqr]shrn2  [VSHRN2,-,-,-]  4f{08,10,20}[84,8c,94,9c]00  right{8,16,32} vn.{H8,S4,D2} ~vd.{B16,H8,S4}
[sqshrun,sqrshrun,uqshrn,uqrshrn]  -  2f{08,10,20}[84,8c,94,9c]00  right{8,16,32} vn.{H8,S4,D2} =vd.{B8,H4,S2}
[sqshrun,sqrshrun,uqshrn,uqrshrn]2 -  6f{08,10,20}[84,8c,94,9c]00  right{8,16,32} vn.{H8,S4,D2} ~vd.{B16,H8,S4}
[sqshrun,sqrshrun,uqshrn,uqrshrn]  -  7f{08,10,20}[84,8c,94,9c]00  right{8,16,32} vn.{h,s,d} =vd.{b,h,s}
[sq,sqr]shrn          -  5f{08,10,20}9[4,c]00             right{8,16,32} vn.{h,s,d} =vd.{b,h,s}

# By one element. `{}` holds the element sizes.
[mul,sqdmulh,sqrdmulh]  -  0f{4,8}0[8,c,d]000          vm.{H,S}@factor vn.{H,S} =vd.{H,S}
[sqdmulh,sqrdmulh]      -  5f{4,8}0[c,d]000            vm.{H,S}@factor vn.{h,s} =vd.{h,s}
ml[a,s]                 -  2f{4,8}0[0,4]000            vm.{H,S}@factor vn.{H,S} +vd.{H,S}
sqrdml[a,s]h            -  2f{4,8}0[d,f]000            vm.{H,S}@factor vn.{H,S} +vd.{H,S}  | cpu=rdm
sqrdml[a,s]h            -  7f{4,8}0[d,f]000            vm.{H,S}@factor vn.{h,s} +vd.{h,s}  | cpu=rdm
sqd[mlal,mlsl,mull]     -  5f{4,8}0[3,7,b]000          vm.{H,S}@factor vn.{h,s} [+,+,=]vd.{s,d}
[s,u,sqd]mull           -  [0,2,0]f{4,8}0[a,a,b]000    vm.{H,S}@factor vn.{H4,S2} =vd.{S4,D2}
[s,u,sqd]mull2          -  [4,6,4]f{4,8}0[a,a,b]000    vm.{H,S}@factor vn.{H8,S4} =vd.{S4,D2}
[s,u,sqd]mlal           -  [0,2,0]f{4,8}0[2,2,3]000    vm.{H,S}@factor vn.{H4,S2} +vd.{S4,D2}
[s,u,sqd]mlal2          -  [4,6,4]f{4,8}0[2,2,3]000    vm.{H,S}@factor vn.{H8,S4} +vd.{S4,D2}
[s,u,sqd]mlsl           -  [0,2,0]f{4,8}0[6,6,7]000    vm.{H,S}@factor vn.{H4,S2} +vd.{S4,D2}
[s,u,sqd]mlsl2          -  [4,6,4]f{4,8}0[6,6,7]000    vm.{H,S}@factor vn.{H8,S4} +vd.{S4,D2}

# Dot products and matrices.
{s,u,us}dot      -  {0,2,0}e809{4,4,c}00        vm.B vn.B +vd.S          | cpu={dotprod,dotprod,i8mm}
{s,u,us,su}dot   -  {0f80e,2f80e,0f80f,0f00f}000  vm.S@factor vn.B +vd.S | cpu={dotprod,dotprod,i8mm,i8mm}
{s,u,us}mmla     -  {4,6,4}e80a{4,4,c}00        vm.B16 vn.B16 +vd.S4     | cpu=i8mm
bfdot            -  {2e40fc,0f40f0}00           vm.{H,S@factor} vn.H +vd.S  | cpu=bf16
bf{mmla,mlalb,mlalt} - {6e40e,2ec0f,6ec0f}c00   vm.H8 vn.H8 +vd.S4       | cpu=bf16
bfcvtn{,2}       -  {0,4}ea16800                vn.S4 {=,~}vd.{H4,H8}    | cpu=bf16
fml[al,sl,al2,sl2] - [0e20e,0ea0e,2e20c,2ea0c]c00+{0,4}0000000  vm.{H2,H4} vn.{H2,H4} +vd.{S2,S4}  | cpu=fhm
fml[al,sl,al2,sl2] - [0f800,0f804,2f808,2f80c]000+{0,4}0000000  vm.H@factor vn.{H2,H4} +vd.{S2,S4} | cpu=fhm
bfmlal{b,t}      -  {0,4}fc0f000                vm.H@factor vn.H8 +vd.S4 | cpu=bf16
"""
