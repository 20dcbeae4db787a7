"""NEON's floating-point instructions. Their lines are laid out like those of `vector.py`."""

ROWS = """
# From two sources.
f[maxnm,add,max]    {VF[MAXNM,ADD,MAX],-}    0e20[c,d,f]400+{0,1f4000}   vm.{F,H} vn.{F,H} =vd.{F,H}  | cpu={,fp16}
f[minnm,sub,min]    {VF[MINNM,SUB,MIN],-}    0ea0[c,d,f]400+{0,1f4000}   vm.{F,H} vn.{F,H} =vd.{F,H}  | cpu={,fp16}
f[maxnm,add,max]p   {VF[MAXNM,ADD,MAX]P,-}   2e20[c,d,f]400+{0,1f4000}   vm.{F,H} vn.{F,H} =vd.{F,H}  | cpu={,fp16}
f[mul,div]          {VF[MUL,DIV],-}          2e20[d,f]c00+{0,1f4000}     vm.{F,H} vn.{F,H} =vd.{F,H}  | cpu={,fp16}
f[minnm,min]p       {VF[MINNM,MIN]P,-}       2ea0[c,f]400+{0,1f4000}     vm.{F,H} vn.{F,H} =vd.{F,H}  | cpu={,fp16}
fml{a,s}                  -  0e{4,c}00c00                  vm.H vn.H +vd.H              | cpu=fp16
fcm[eq,ge,gt]  {VFCM[EQ,GE,GT],-,-,-}  [0e2,2e2,2ea]0e400+{0,50000000,1f4000,501f4000} \
                              vm.{F,f,H,h} vn.{F,f,H,h} =vd.{F,f,H,h} | cpu={,,fp16,fp16}
f[mulx,recps,rsqrts,acge,abd,acgt]  -  [0e20dc,0e20fc,0ea0fc,2e20ec,2ea0d4,2ea0ec]00+{0,50000000,1f4000,501f4000} \
                              vm.{F,f,H,h} vn.{F,f,H,h} =vd.{F,f,H,h} | cpu={,,fp16,fp16}
fcmla                     -  2e{4,8,c}0c400                angle vm.{H,S,D} vn.{H,S,D} +vd.{H,S,D}    | cpu=fcma
fcadd                     -  2e{4,8,c}0e400                quarter vm.{H,S,D} vn.{H,S,D} =vd.{H,S,D}  | cpu=fcma
fml{a,s}       VFML{A,S}       0e{2,a}0cc00        vm.F vn.F +vd.F

# From one source.
f[abs,neg,sqrt]  {VF[ABS,NEG,SQRT],-}  [0ea0,2ea0,2ea1]f800+{0,580000}    vn.{F,H} =vd.{F,H}  | cpu={,fp16}
frint[n,m,p,z]   {VFRINT[N,M,P,Z],-}   0e[218,219,a18,a19]800+{0,580000}  vn.{F,H} =vd.{F,H}  | cpu={,fp16}
frint{a,x,i}              -  2e{218,219,a19}800+[0,580000]               vn.[F,H] =vd.[F,H]  | cpu=[,fp16]
frint[32,64]{z,x}         -  {0,2}e21[e,f]800                            vn.F =vd.F          | cpu=frintts
fcvt{n,m,a,p}s  -  0e{21a,21b,21c,a1a}800+[0,50000000,580000]           vn.[F,f,H] =vd.[F,f,H]  | cpu=[,,fp16]
fcvt{n,m,a,p}u  -  2e{21a,21b,21c,a1a}800+[0,50000000,580000]           vn.[F,f,H] =vd.[F,f,H]  | cpu=[,,fp16]
fcvtz[s,u]  {VFCVTZ[S,U],-,-}  [0,2]ea1b800+{0,50000000,580000}         vn.{F,f,H} =vd.{F,f,H}  | cpu={,,fp16}
[s,u]cvtf   {V[S,U]CVTF,-,-}   [0,2]e21d800+{0,50000000,580000}         vn.{F,f,H} =vd.{F,f,H}  | cpu={,,fp16}
fr{ecpe,sqrte}  -              {0,2}ea1d800+[0,50000000,580000]         vn.[F,f,H] =vd.[F,f,H]  | cpu=[,,fp16]
fcm[gt,eq,lt,ge,le]  {VFCM[GT,EQ,LT,GE,LE],-,-}  [0,0,0,2,2]ea0[c,d,e,c,d]800+{0,50000000,580000} \
                                                                  fzero vn.{F,f,H} =vd.{F,f,H}  | cpu={,,fp16}
frecpx                    -  5ea1f800                                    vn.f =vd.f
[scvtf,ucvtf,fcvtzs,fcvtzu]  -  [0,2,0,2]f{2,4}0[e4,e4,fc,fc]00          right{32,64} vn.{S,D} =vd.{S,D}
[scvtf,ucvtf,fcvtzs,fcvtzu]  -  [5,7,5,7]f{2,4}0[e4,e4,fc,fc]00          right{32,64} vn.{s,d} =vd.{s,d}
[scvtf,ucvtf,fcvtzs,fcvtzu]  -  [0,2,0,2]f10[e4,e4,fc,fc]00+{0,5}0000000 right16 vn.{H,h} =vd.{H,h}  | cpu=fp16
fcvtl{,,2,2}  {-,VFCVTL,-,VFCVTL2}  {0e2,0e6,4e2,4e6}17800  vn.{H4,S2,H8,S4} =vd.{S4,D2,S4,D2}
fcvtn{,,2,2}  {-,VFCVTN,-,VFCVTN2}  {0e2,0e6,4e2,4e6}16800  vn.{S4,D2,S4,D2} {=,=,~,~}vd.{H4,S2,H8,S4}
fcvtxn{,2,}               -  {2,6,7}e616800            vn.{D2,D2,d} {=,~,=}vd.{S2,S4,s}
f[maxnm,max,minnm,min]v  {VF[MAXNM,MAX,MINNM,MIN]V,-}  {6,0}e[30c,30f,b0c,b0f]800  vn.{S4,H} =vd  | cpu={,fp16}
f{maxnm,add,max,minnm,min}p - 7e{30c,30d,30f,b0c,b0f}800+[0,400000]  vn.[S2,D2] =vd.[s,d]

# By one element. `{}` holds the element sizes.
f[mla,mls,mul,mulx]  -  [0,0,0,2]f{0,8,c}0[1,5,9,9]000  vm.{H,S,D}@factor vn.{H,S,D} [+,+,=,=]vd.{H,S,D} | cpu={fp16,,}
f[mla,mls,mul,mulx]  -  [5,5,5,7]f{0,8,c}0[1,5,9,9]000  vm.{H,S,D}@factor vn.{h,s,d} [+,+,=,=]vd.{h,s,d} | cpu={fp16,,}
"""
