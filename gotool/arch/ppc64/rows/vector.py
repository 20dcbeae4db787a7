"""VMX: integer vectors, cryptography and single-precision vectors, in V0 to V31."""

ROWS = """
# Logic.
v{and,or,nand,nor}      V{AND,OR,NAND,NOR}      10000404+{0,80,180,100}     vra vrb =vrt
v{xor,eqv,andc,orc}     V{XOR,EQV,ANDC,ORC}     10000444+{80,240,0,100}     vra vrb =vrt     | cancels
vsel                    VSEL                    1000002a                    vra vrb vrc =vrt

# Addition and subtraction.
vaddu{b,h,w,d,q}m       VADDU{B,H,W,D,Q}M       10000000+{0,40,80,c0,100}   vra vrb =vrt
vsubu{b,h,w,d,q}m       VSUBU{B,H,W,D,Q}M       10000400+{0,40,80,c0,100}   vra vrb =vrt     | cancels
vadd[u,s]{b,h,w}s       VADD[U,S]{B,H,W}S       10000200+[0,100]+{0,40,80}  vra vrb =vrt
vsub[u,s]{b,h,w}s       VSUB[U,S]{B,H,W}S       10000600+[0,100]+{0,40,80}  vra vrb =vrt     | cancels
v[add,sub]cu{w,q}       V[ADD,SUB]CU{W,Q}       10000140+[0,400]+{40,0}     vra vrb =vrt     | [,cancels]
v[add,sub]e{uqm,cuq}    V[ADD,SUB]E{UQM,CUQ}    1000003c+[0,2]+{0,1}        vra vrb vrc =vrt
vavg[u,s]{b,h,w}        -                       10000402+[0,100]+{0,40,80}  vra vrb =vrt
vmax[u,s]{b,h,w,d}      -                       10000002+[0,100]+{0,40,80,c0}  vra vrb =vrt
vmin[u,s]{b,h,w,d}      -                       10000202+[0,100]+{0,40,80,c0}  vra vrb =vrt
vsum{4ubs,4sbs,4shs,2sws,sws}  -                10000608+{0,100,40,80,180}  vra vrb =vrt
vabsdu{b,h,w}           -                       10000403+{0,40,80}          vra vrb =vrt     | cpu=power9
vneg{w,d}               -                       10060602+{0,10000}          vrb =vrt         | cpu=power9

# Multiplication and division.
vmule[u,s]{b,h,w}       VMULE[U,S]{B,H,W}       10000208+[0,100]+{0,40,80}  vra vrb =vrt
vmulo[u,s]{b,h,w}       VMULO[U,S]{B,H,W}       10000008+[0,100]+{0,40,80}  vra vrb =vrt
vmuluwm                 VMULUWM                 10000089                    vra vrb =vrt
vmsum{ubm,mbm,uhm,uhs,shm,shs}  -               10000024+{0,1,2,3,4,5}      vra vrb vrc =vrt
vm{haddshs,hraddshs,ladduhm}  -                 10000020+{0,1,2}            vra vrb vrc =vrt
vmsumudm                VMSUMUDM                10000023                    vra vrb vrc =vrt  | cpu=power9
vmul10{,c}uq            -                       10000001+{200,0}            vra =vrt         | cpu=power9
vmul10e{,c}uq           -                       10000041+{200,0}            vra vrb =vrt     | cpu=power9
vmsumcud                VMSUMCUD                10000017                    vra vrb vrc =vrt  | cpu=power10
vmul[e,o]{u,s}d         VMUL[E,O]{U,S}D         100000c8+[200,0]+{0,100}    vra vrb =vrt     | cpu=power10
vmulh[u,s]{w,d}         VMULH[U,S]{W,D}         10000289+[0,100]+{0,40}     vra vrb =vrt     | cpu=power10
vmulld                  VMULLD                  100001c9                    vra vrb =vrt     | cpu=power10
vdiv[u,s]{w,d,q}        VDIV[U,S]{W,D,Q}        1000000b+[0,100]+{80,c0,0}  vra vrb =vrt     | cpu=power10
vdive[u,s]{w,d,q}       VDIVE[U,S]{W,D,Q}       1000020b+[0,100]+{80,c0,0}  vra vrb =vrt     | cpu=power10
vmod[u,s]{w,d,q}        VMOD[U,S]{W,D,Q}        1000060b+[0,100]+{80,c0,0}  vra vrb =vrt     | cpu=power10

# Shifts and rotates.
v[rl,sl,sr,sra]{b,h,w}  V[RL,SL,SR,SRA]{B,H,W}  10000004+[0,100,200,300]+{0,40,80}  vra vrb =vrt
v{rl,sl,sr,sra}d        V{RL,SL,SR,SRA}D        100000c4+{0,500,600,300}    vra vrb =vrt
vs{l,r,lo,ro}           VS{L,R,LO,RO}           100001c4+{0,100,248,288}    vra vrb =vrt
vsldoi                  VSLDOI                  1000002c                    shb vra vrb =vrt | selects
vs{l,r}v                -                       10000704+{40,0}             vra vrb =vrt     | cpu=power9
vrl[w,d]{nm,mi}         -                       10000085+[0,40]+{100,0}     vra vrb {=,~}vrt  | cpu=power9
v{rl,sl,sr,sra}q        V{RL,SL,SR,SRA}Q        10000005+{0,100,200,300}    vra vrb =vrt     | cpu=power10
vrlq{nm,mi}             VRLQ{NM,MI}             10000045+{100,0}            vra vrb {=,~}vrt  | cpu=power10
vs{l,r}dbi              VS{L,R}DBI              10000016+{0,200}            vra vrb u3@6 =vrt  | cpu=power10

# Comparisons.
vcmpequ[b,h,w,d]{,.}    VCMPEQU[B,H,W,D]{,CC}   10000006+[0,40,80,c1]+{0,400}  vra vrb =vrt  | cancels writes={,CR6}
vcmpgtu[b,h,w,d]{,.}    VCMPGTU[B,H,W,D]{,CC}   10000206+[0,40,80,c1]+{0,400}  vra vrb =vrt  | cancels writes={,CR6}
vcmpgts[b,h,w,d]{,.}    VCMPGTS[B,H,W,D]{,CC}   10000306+[0,40,80,c1]+{0,400}  vra vrb =vrt  | cancels writes={,CR6}
vcmpne[b,h,w]{,.}  VCMPNE[B,H,W]{,CC}  10000007+[0,40,80]+{0,400}  vra vrb =vrt  | cancels writes={,CR6} cpu=power9
vcmpnezb{,.}            VCMPNEZB{,CC}           10000107+{0,400}            vra vrb =vrt     | writes={,CR6} cpu=power9
vcmpnez[h,w]{,.}        -                       10000147+[0,40]+{0,400}     vra vrb =vrt     | writes={,CR6} cpu=power9
vcmpequq{,.}  VCMPEQUQ{,CC}  100001c7+{0,400}  vra vrb =vrt  | cancels writes={,CR6} cpu=power10
vcmpgt[u,s]q{,.}  VCMPGT[U,S]Q{,CC}  10000287+[0,100]+{0,400}  vra vrb =vrt  | cancels writes={,CR6} cpu=power10
vcmp{u,s}q              VCMP{U,S}Q              10000101+{0,40}             vra vrb =bf      | cpu=power10
vstrib[l,r]{,.}         VSTRIB[L,R]{,CC}        1000000d+[0,10000]+{0,400}  vrb =vrt         | writes={,CR6} cpu=power10
vstrih[l,r]{,.}         VSTRIH[L,R]{,CC}        1002000d+[0,10000]+{0,400}  vrb =vrt         | writes={,CR6} cpu=power10

# Bits.
v[clz,popcnt]{b,h,w,d}  V[CLZ,POPCNT]{B,H,W,D}  10000702+[0,1]+{0,40,80,c0}  vrb =vrt
vgbbd                   -                       1000050c                    vrb =vrt
vbperm{q,d}             VBPERM{Q,D}             1000054c+{0,80}             vra vrb =vrt     | {,cpu=power9}
vctz{b,h,w,d}           -                       101c0602+{0,10000,20000,30000}  vrb =vrt     | cpu=power9
vprtyb{w,d,q}           -                       10080602+{0,10000,20000}    vrb =vrt         | cpu=power9
vc{l,t}zlsbb            VC{L,T}ZLSBB            10000602+{0,10000}          vrb =rt          | cpu=power9
vc{l,t}zdm              VC{L,T}ZDM              10000784+{0,40}             vra vrb =vrt     | cpu=power10
v{cfuged,pdepd,pextd}   V{CFUGED,PDEPD,PEXTD}   1000054d+{0,80,40}          vra vrb =vrt     | cpu=power10
vgnb                    VGNB                    100004cc                    vrb u3@16 =rt    | cpu=power10

# Masks.
mtvsr{b,h,w,d,q}m       MTVSR{B,H,W,D,Q}M       10100642+{0,10000,20000,30000,40000}  rb =vrt  | cpu=power10
mtvsrbmi                MTVSRBMI                10000014                    split_ui =vrt    | cpu=power10
vexpand{b,h,w,d,q}m     VEXPAND{B,H,W,D,Q}M     10000642+{0,10000,20000,30000,40000}  vrb =vrt  | cpu=power10
vextract{b,h,w,d,q}m    VEXTRACT{B,H,W,D,Q}M    10080642+{0,10000,20000,30000,40000}  vrb =rt  | cpu=power10
vcntmb{b,h,w,d}         VCNTMB{B,H,W,D}         10180642+{0,20000,40000,60000}  vrb u1@16 =rt  | cpu=power10

# Moving elements.
vperm{,xor,r}  VPERM{,XOR,R}  1000002b+{0,2,10}  vra vrb vrc =vrt  | {,,cpu=power9} {selects,,selects}
vsplt{b,h,w}            VSPLT{B,H,W}            1000020c+{0,40,80}          u5@16 vrb =vrt
vspltis{b,h,w}          VSPLTIS{B,H,W}          1000030c+{0,40,80}          sim =vrt
vmrg{e,o}w              VMRG{E,O}W              1000068c+{100,0}            vra vrb =vrt
vmrg[h,l]{b,h,w}        -                       1000000c+[0,100]+{0,40,80}  vra vrb =vrt
vpk[uh,uw,ud]{um,us}    -                       1000000e+[0,40,440]+{0,80}  vra vrb =vrt
vpk[sh,sw,sd]{us,ss}    -                       1000010e+[0,40,440]+{0,80}  vra vrb =vrt
vpkpx                   -                       1000030e                    vra vrb =vrt
vupk[h,l]{sb,sh,sw,px}  -                       1000020e+[0,80]+{0,40,440,140}  vrb =vrt
vexts{b2w,h2w,b2d,h2d,w2d}  -                   10100602+{0,10000,80000,90000,a0000}  vrb =vrt  | cpu=power9
vextract{ub,uh,uw,d}    -                       1000020d+{0,40,80,c0}       vrb u4@16 =vrt   | cpu=power9
vinsert{b,h,w,d}        -                       1000030d+{0,40,80,c0}       vrb u4@16 ~vrt   | cpu=power9
vextu{b,h,w}[l,r]x      -                       1000060d+[0,100]+{0,40,80}  ra vrb =rt       | cpu=power9
vextsd2q                VEXTSD2Q                101b0602                    vrb =vrt         | cpu=power10
vclr{l,r}b              VCLR{L,R}B              1000018d+{0,40}             vra rb =vrt      | cpu=power10
vextd{ub,uh,uw,d}v[l,r]x  VEXTD{UB,UH,UW,D}V[L,R]X  10000018+[0,1]+{0,2,4,6}  vra vrb rc =vrt  | cpu=power10
vins{b,h,w,d}[l,r]x     VINS{B,H,W,D}[L,R]X     1000020f+[0,100]+{0,40,80,c0}  ra rb ~vrt    | cpu=power10
vins{b,h,w}v[l,r]x      VINS{B,H,W}V[L,R]X      1000000f+[0,100]+{0,40,80}  ra vrb ~vrt      | cpu=power10
vins{w,d}               VINS{W,D}               100000cf+{0,100}            rb u4@16 ~vrt    | cpu=power10

# Cryptography.
v[,n]cipher{,last}      V[,N]CIPHER{,LAST}      10000508+[0,40]+{0,1}       vra vrb =vrt
vsbox                   VSBOX                   100005c8                    vra =vrt
vshasigma{w,d}          VSHASIGMA{W,D}          10000682+{0,40}             six vra st =vrt
vshasigma{w,d}          VSHASIGMA{W,D}          10000682+{0,40}             six st vra =vrt  | alias
vpmsum{b,h,w,d}         VPMSUM{B,H,W,D}         10000408+{0,40,80,c0}       vra vrb =vrt

# Single precision.
v{add,sub,max,min}fp    -                       1000000a+{0,40,400,440}     vra vrb =vrt
v{madd,nmsub}fp         -                       1000002e+{0,1}              vra vrb vrc =vrt
v{re,rsqrte,expte,loge}fp  -                    1000010a+{0,40,80,c0}       vrb =vrt
vrfi{n,z,p,m}           -                       1000020a+{0,40,80,c0}       vrb =vrt
vc{fux,fsx,tuxs,tsxs}   -                       1000030a+{0,40,80,c0}       vrb u5@16 =vrt
vcmp[eq,ge,gt,b]fp{,.}  -                       100000c6+[0,100,200,300]+{0,400}  vra vrb =vrt  | writes={,CR6}
mfvscr                  -                       10000604                    =vrt
mtvscr                  -                       10000644                    vrb
"""
