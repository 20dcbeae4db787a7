"""The vector instructions that Go has no mnemonics for, and that its users write as WORDs.

Operands are in the order that Go would give them. Where `[]` holds arrangements, the first is the vector form and
the others are the scalar and half-precision ones.
"""

ROWS = """
# Moves.
smov.w  -  0e0{1,2}2c00      vn.{B,H}@index =rd
smov    -  4e0{1,2,4}2c00    vn.{B,H,S}@index =rd
[movi,mvni] -  [0,2]f00{0,8}400  byte bytes{32,16} =vd.{S,H}
[orr,bic]   -  [0,2]f00{1,9}400  byte bytes{32,16} +vd.{S,H}
{movi,mvni}.msl - {0,2}f00c400   byte ones =vd.S
movi.mask   -  {6,2}f00e400      byte =vd.{D2,d}
fmov        -  {0f00f4,2f00f4,0f00fc}00  vfloat =vd.{S,D,H}  | cpu={,,fp16}

# Integers, from two sources of one size.
{bic,orn}                -  0e{6,e}01c00             vm.B vn.B =vd.B        | cancels
[s,u]{hadd,rhadd,hsub}   -  [0,2]e20{0,1,2}400       vm.BHS vn.BHS =vd.BHS
[s,u]{abd,maxp,minp}     -  [0,2]e20{74,a4,ac}00     vm.BHS vn.BHS =vd.BHS
{smax,smin,mul}          -  0e20{64,6c,9c}00         vm.BHS vn.BHS =vd.BHS
{saba,uaba,mla,mls}      -  {0,2,0,2}e20{7c,7c,94,94}00  vm.BHS vn.BHS +vd.BHS
pmul                     -  2e209c00                 vm.B vn.B =vd.B
sq{add,sub,shl,rshl}     -  [0,5]e20{0,2,4,5}c00     vm.[T,t] vn.[T,t] =vd.[T,t]
uq{add,sub,shl,rshl}     -  [2,7]e20{0,2,4,5}c00     vm.[T,t] vn.[T,t] =vd.[T,t]
{cmgt,cmge,sshl,srshl}   -  [0e2,5ee]0{34,3c,44,54}00  vm.[T,d] vn.[T,d] =vd.[T,d]
{cmhi,cmhs,ushl,urshl}   -  [2e2,7ee]0{34,3c,44,54}00  vm.[T,d] vn.[T,d] =vd.[T,d]
{cmtst,cmeq}             -  {5,7}ee08c00             vm.d vn.d =vd.d
sq{,r}dmulh              -  {0,2}e20b400+[0,5]0000000  vm.[HS,hs] vn.[HS,hs] =vd.[HS,hs]
sqrdml{a,s}h             -  [2,7]e008{4,c}00         vm.[HS,hs] vn.[HS,hs] +vd.[HS,hs]  | cpu=rdm

# Integers, from one source.
not                      -  2e205800                 vn.B =vd.B
{cls,clz}                -  {0,2}e204800             vn.BHS =vd.BHS
{abs,neg}                -  {0,2}e20b800+[0,50c00000]  vn.[T,d] =vd.[T,d]
sq{abs,neg}              -  {0,2}e207800+[0,5]0000000  vn.[T,t] =vd.[T,t]
{su,us}qadd              -  {0,2}e203800+[0,5]0000000  vn.[T,t] +vd.[T,t]
cm{gt,eq,lt,ge,le}       -  {0,0,0,2,2}e20{8,9,a,8,9}800+[0,50c00000]  is0 vn.[T,d] =vd.[T,d]
[s,u]{addlp,adalp}       -  [0,2]e20{2,6}800         vn.BHS {=,+}vd.paired
[s,u]{maxv,minv}         -  [0,2]e3{0,1}a800         vn.across =vd
saddlv                   -  0e303800                 vn.across =vd
addp                     -  5ef1b800                 vn.D2 =vd.d
u{recpe,rsqrte}          -  {0,2}ea1c800             vn.S =vd.S

# Widening and narrowing. `[]` holds the low half and then the high half.
s{addl,subl,abdl,mull}[,2]  -  [0,4]e20{0,2,7,c}000  vm.[low,high] vn.[low,high] =vd.wide
u{addl,subl,abdl,mull}[,2]  -  [2,6]e20{0,2,7,c}000  vm.[low,high] vn.[low,high] =vd.wide
s{abal,mlal,mlsl}[,2]       -  [0,4]e20{5,8,a}000    vm.[low,high] vn.[low,high] +vd.wide
u{abal,mlal,mlsl}[,2]       -  [2,6]e20{5,8,a}000    vm.[low,high] vn.[low,high] +vd.wide
sqd{mlal,mlsl,mull}[,2]     -  [0,4]e20{9,b,d}000    vm.[low,high] vn.[low,high] {+,+,=}vd.wideHS
sqd{mlal,mlsl,mull}         -  5e20{9,b,d}000        vm.hs vn.hs {+,+,=}vd.widened
{sadd,ssub,usub}w[,2]       -  {0,0,2}e20{1,3,3}000+[0,4]0000000      vm.[low,high] vn.wide =vd.wide
{add,sub,radd,rsub}hn[,2]   -  {0,0,2,2}e20{4,6,4,6}000+[0,4]0000000  vm.wide vn.wide [=,~]vd.[low,high]
{xtn,sqxtn,sqxtun,uqxtn}[,2] - {0,0,2,2}e21{2,4,2,4}800+[0,4]0000000  vn.wide [=,~]vd.[low,high]
{sqxtn,sqxtun,uqxtn}        -  {5,7,7}e21{4,2,4}800  vn.widened =vd.narrow
shll[,2]                    -  [2,6]e213800          vn.[low,high] =vd.wide

# Shifts by a constant. `{}` holds the element sizes.
[sshr,srshr,urshr]    -  [0,0,2]f{08,10,20,40}[0,2,2]400  right{8,16,32,64} vn.{B,H,S,D} =vd.{B,H,S,D}
[ssra,srsra,ursra]    -  [0,0,2]f{08,10,20,40}[1,3,3]400  right{8,16,32,64} vn.{B,H,S,D} +vd.{B,H,S,D}
[sqshl,uqshl,sqshlu]  -  [0,2,2]f{08,10,20,40}[7,7,6]400  left{8,16,32,64} vn.{B,H,S,D} =vd.{B,H,S,D}
[sqshl,uqshl,sqshlu]  -  [5,7,7]f{08,10,20,40}[7,7,6]400  left{8,16,32,64} vn.{b,h,s,d} =vd.{b,h,s,d}
[s,u]{shr,sra,rshr,rsra} -  [5,7]f40{0,1,2,3}400          right64 vn.d {=,+,=,+}vd.d
{shl,sli,sri}         -  {5f405,7f405,7f404}400           {left,left,right}64 vn.d {=,~,~}vd.d
sshll                 -  0f{08,10,20}a400                 left{8,16,32} vn.{B8,H4,S2} =vd.{H8,S4,D2}
sshll2                -  4f{08,10,20}a400                 left{8,16,32} vn.{B16,H8,S4} =vd.{H8,S4,D2}
[,r,sq,sqr]shrn       -  0f{08,10,20}[84,8c,94,9c]00      right{8,16,32} vn.{H8,S4,D2} =vd.{B8,H4,S2}
[,r,sq,sqr]shrn2      -  4f{08,10,20}[84,8c,94,9c]00      right{8,16,32} vn.{H8,S4,D2} ~vd.{B16,H8,S4}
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
f[mla,mls,mul,mulx]  -  [0,0,0,2]f{0,8,c}0[1,5,9,9]000  vm.{H,S,D}@factor vn.{H,S,D} [+,+,=,=]vd.{H,S,D} | cpu={fp16,,}
f[mla,mls,mul,mulx]  -  [5,5,5,7]f{0,8,c}0[1,5,9,9]000  vm.{H,S,D}@factor vn.{h,s,d} [+,+,=,=]vd.{h,s,d} | cpu={fp16,,}

# Floating point, from two sources.
f{maxnm,add,max}          -  0e20{c,d,f}400+[0,1f4000]     vm.[F,H] vn.[F,H] =vd.[F,H]  | cpu=[,fp16]
f{minnm,sub,min}          -  0ea0{c,d,f}400+[0,1f4000]     vm.[F,H] vn.[F,H] =vd.[F,H]  | cpu=[,fp16]
f{maxnmp,addp,mul,maxp,div} - 2e20{c4,d4,dc,f4,fc}00+[0,1f4000]  vm.[F,H] vn.[F,H] =vd.[F,H]  | cpu=[,fp16]
f{minnmp,minp}            -  2ea0{c,f}400+[0,1f4000]       vm.[F,H] vn.[F,H] =vd.[F,H]  | cpu=[,fp16]
fml{a,s}                  -  0e{4,c}00c00                  vm.H vn.H +vd.H              | cpu=fp16
f{mulx,cmeq,recps,rsqrts} -  0e{20dc,20e4,20fc,a0fc}00+[0,50000000,1f4000,501f4000] \
                              vm.[F,f,H,h] vn.[F,f,H,h] =vd.[F,f,H,h] | cpu=[,,fp16,fp16]
f{cmge,acge,abd,cmgt,acgt} - 2e{20e4,20ec,a0d4,a0e4,a0ec}00+[0,50000000,1f4000,501f4000] \
                              vm.[F,f,H,h] vn.[F,f,H,h] =vd.[F,f,H,h] | cpu=[,,fp16,fp16]
fcmla                     -  2e{4,8,c}0c400                angle vm.{H,S,D} vn.{H,S,D} +vd.{H,S,D}    | cpu=fcma
fcadd                     -  2e{4,8,c}0e400                quarter vm.{H,S,D} vn.{H,S,D} =vd.{H,S,D}  | cpu=fcma

# Floating point, from one source.
f{abs,neg,sqrt}           -  {0ea0,2ea0,2ea1}f800+[0,580000]             vn.[F,H] =vd.[F,H]  | cpu=[,fp16]
frint{n,m,p,z}            -  0e{218,219,a18,a19}800+[0,580000]           vn.[F,H] =vd.[F,H]  | cpu=[,fp16]
frint{a,x,i}              -  2e{218,219,a19}800+[0,580000]               vn.[F,H] =vd.[F,H]  | cpu=[,fp16]
frint[32,64]{z,x}         -  {0,2}e21[e,f]800                            vn.F =vd.F          | cpu=frintts
fcvt{n,m,a,p,z}s  -  0e{21a,21b,21c,a1a,a1b}800+[0,50000000,580000]      vn.[F,f,H] =vd.[F,f,H]  | cpu=[,,fp16]
fcvt{n,m,a,p,z}u  -  2e{21a,21b,21c,a1a,a1b}800+[0,50000000,580000]      vn.[F,f,H] =vd.[F,f,H]  | cpu=[,,fp16]
{scvtf,ucvtf,frecpe,frsqrte} - {0e2,2e2,0ea,2ea}1d800+[0,50000000,580000]  vn.[F,f,H] =vd.[F,f,H]  | cpu=[,,fp16]
fcm{gt,eq,lt,ge,le} - {0,0,0,2,2}ea0{c,d,e,c,d}800+[0,50000000,580000]   fzero vn.[F,f,H] =vd.[F,f,H] | cpu=[,,fp16]
frecpx                    -  5ea1f800                                    vn.f =vd.f
[scvtf,ucvtf,fcvtzs,fcvtzu]  -  [0,2,0,2]f{2,4}0[e4,e4,fc,fc]00          right{32,64} vn.{S,D} =vd.{S,D}
[scvtf,ucvtf,fcvtzs,fcvtzu]  -  [5,7,5,7]f{2,4}0[e4,e4,fc,fc]00          right{32,64} vn.{s,d} =vd.{s,d}
[scvtf,ucvtf,fcvtzs,fcvtzu]  -  [0,2,0,2]f10[e4,e4,fc,fc]00+{0,5}0000000 right16 vn.{H,h} =vd.{H,h}  | cpu=fp16
fcvtl{,,2,2}              -  {0e2,0e6,4e2,4e6}17800    vn.{H4,S2,H8,S4} =vd.{S4,D2,S4,D2}
fcvtn{,,2,2}              -  {0e2,0e6,4e2,4e6}16800    vn.{S4,D2,S4,D2} {=,=,~,~}vd.{H4,S2,H8,S4}
fcvtxn{,2,}               -  {2,6,7}e616800            vn.{D2,D2,d} {=,~,=}vd.{S2,S4,s}
f{maxnm,max,minnm,min}v   -  [6,0]e{30c,30f,b0c,b0f}800       vn.[S4,H] =vd  | cpu=[,fp16]
f{maxnm,add,max,minnm,min}p - 7e{30c,30d,30f,b0c,b0f}800+[0,400000]  vn.[S2,D2] =vd.[s,d]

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

# SM3 and SM4.
sm3ss1           -  ce400000         va.S4 vm.S4 vn.S4 =vd.S4  | cpu=sm3
sm3tt{1a,1b,2a,2b} - ce408{0,4,8,c}00  vm.S@word vn.S4 +vd.S4  | cpu=sm3
sm3partw{1,2}    -  ce60c{0,4}00     vm.S4 vn.S4 +vd.S4        | cpu=sm3
sm4e             -  cec08400         vn.S4 +vd.S4              | cpu=sm4
sm4ekey          -  ce60c800         vm.S4 vn.S4 =vd.S4        | cpu=sm4
"""
