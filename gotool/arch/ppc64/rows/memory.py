"""Loads and stores."""

ROWS = """
# Fixed-point. Go's MOVB is a MOVBZ and an EXTSB.
l{bz,hz,ha,wz}          MOV{BZ,HZ,H,WZ}         80000000+{8000000,20000000,28000000,0}  d =rt  | load={1,2,2,4}
l{bz,hz,ha,wz}u  MOV{BZ,HZ,H,WZ}U  84000000+{8000000,20000000,28000000,0}  d =rt  | load={1,2,2,4} update=pre
l{wa,d}                 MOV{W,D}                e8000000+{2,0}              ds =rt           | load={4,8}
ldu                     MOVDU                   e8000001                    ds =rt           | load=8 update=pre
st{b,h,w}               MOV{B,H,W},MOV{B,H,W}Z  90000000+{8000000,20000000,0}  rs d          | store={1,2,4}
st{b,h,w}u              MOV{B,H,W}U,MOV{B,H,W}ZU  94000000+{8000000,20000000,0}  rs d        | store={1,2,4} update=pre
std                     MOVD                    f8000000                    rs ds            | store=8
stdu                    MOVDU                   f8000001                    rs ds            | store=8 update=pre
st{b,h,w}x              MOV{B,H,W},MOV{B,H,W}Z  7c00012e+{80,200,0}         rs indexed       | store={1,2,4}
st{b,h,w}ux             MOV{B,H,W}U,MOV{B,H,W}ZU  7c00016e+{80,200,0}       rs indexed       | store={1,2,4} update=pre
stdx                    MOVD                    7c00012a                    rs indexed       | store=8
stdux                   MOVDU                   7c00016a                    rs indexed       | store=8 update=pre
l{bz,hz,ha,wz,wa,d}x    MOV{BZ,HZ,H,WZ,W,D}     7c00002a+{84,204,284,4,280,0}  indexed =rt   | load={1,2,2,4,4,8}
l{bz,hz,ha,wz,wa,d}ux  MOV{BZ,HZ,H,WZ,W,D}U  7c00006a+{84,204,284,4,280,0}  indexed =rt  | load={1,2,2,4,4,8} update=pre
st{h,w,d}brx            MOV{H,W,D}BR            7c000528+{204,4,0}          rs indexed       | store={2,4,8}
l{h,w,d}brx             MOV{H,W,D}BR            7c000428+{204,4,0}          indexed =rt      | load={2,4,8}
lq                      -                       e0000000                    dq =rtp          | load=16
stq                     -                       f8000002                    rsp ds           | store=16

# Several registers. How many depends on the operands, or on XER.
lmw                     MOVMW                   b8000000                    d =rt            | load=0
stmw                    MOVMW                   bc000000                    rs d             | store=0
lswi                    LSW                     7c0004aa                    (ra) nb =rt      | load=0
stswi                   STSW                    7c0005aa                    rs nb (ra)       | store=0
lswx                    LSW                     7c00042a                    indexed =rt      | load=0
stswx                   STSW                    7c00052a                    rs indexed       | store=0

# Reservations and atomics.
l{b,h,w,d}arx           L{B,H,W,D}AR            7c000028+{40,c0,0,80}       indexed =rt      | load={1,2,4,8}
l{b,h,w,d}arx           L{B,H,W,D}AR            7c000028+{40,c0,0,80}       indexed eh =rt   | load={1,2,4,8}
st{b,h,w,d}cx.  ST{B,H,W,D}CCC  7c00012d+{440,480,0,80}  rs indexed  | store={1,2,4,8} writes=CR0
lqarx                   -                       7c000228                    indexed eh =rtp  | load=16
stqcx.                  -                       7c00016d                    rsp indexed      | store=16 writes=CR0
hashst{,p}  HASHST{,P}  7c000524+{80,0}  rb dx  | store=8 cpu=power10 {,privileged}
hashchk{,p}  HASHCHK{,P}  7c000564+{80,0}  dx rb  | load=8 cpu=power10 {,privileged}

# Floating-point.
lf{s,d}[,u]             FMOV{S,D}[,U]           c0000000+[0,4000000]+{0,8000000}  d =frt     | load={4,8} [,update=pre]
lf{s,d}[,u]x            FMOV{S,D}[,U]           7c00042e+[0,40]+{0,80}      indexed =frt     | load={4,8} [,update=pre]
stf{s,d}[,u]            FMOV{S,D}[,U]           d0000000+[0,4000000]+{0,8000000}  frs d      | store={4,8} [,update=pre]
stf{s,d}[,u]x           FMOV{S,D}[,U]           7c00052e+[0,40]+{0,80}      frs indexed      | store={4,8} [,update=pre]
lfiw{a,z}x              FMOVS{X,Z}              7c0006ae+{0,40}             indexed =frt     | load=4
stfiwx                  FMOVSX                  7c0007ae                    frs indexed      | store=4

# VMX, which ignores the low bits of an address.
lvx{,l}                 LVX{,L}                 7c0000ce+{0,200}            indexed =vrt     | load=16 align=16
lve{b,h,w}x  LVE{B,H,W}X  7c00000e+{0,40,80}  indexed =vrt  | load={1,2,4} align={1,2,4}
stvx{,l}                STVX{,L}                7c0001ce+{0,200}            vrs indexed      | store=16 align=16
stve{b,h,w}x  STVE{B,H,W}X  7c00010e+{0,40,80}  vrs indexed  | store={1,2,4} align={1,2,4}
lvs{l,r}                LVS{L,R}                7c00000c+{0,40}             indexed =vrt

# VSX.
lx{vd2x,vw4x,vdsx}      LX{VD2X,VW4X,VDSX}      7c000298+{400,380,0}        indexed =xt      | load={16,16,8}
lxs{dx,iwax,iwzx}       LXS{DX,IWAX,IWZX}       7c000018+{480,80,0}         indexed =xt      | load={8,4,4}
stx{vd2x,vw4x,sdx,siwx}  STX{VD2X,VW4X,SDX,SIWX}  7c000118+{680,600,480,0}  xt indexed       | store={16,16,8,4}
lxsspx                  -                       7c000418                    indexed =xt      | load=4
stxsspx                 -                       7c000518                    xt indexed       | store=4
lxv{h8,b16}x            LXV{H8,B16}X            7c000658+{0,80}             indexed =xt      | load=16 cpu=power9
stxv{h8,b16}x           STXV{H8,B16}X           7c000758+{0,80}             xt indexed       | store=16 cpu=power9
lxv                     LXV                     f4000001                    dq =xt_dq        | load=16 cpu=power9
stxv                    STXV                    f4000005                    xt_dq dq         | store=16 cpu=power9
lxv{x,l,ll}             LXV{X,L,LL}             7c000218+{0,2,42}           ra0 rb =xt       | load={16,0,0} cpu=power9
stxv{x,l,ll}            STXV{X,L,LL}            7c000318+{0,2,42}           xt ra0 rb        | store={16,0,0} cpu=power9
lx{vws,sibz,sihz}x      -                       7c0002d8+{0,342,382}        indexed =xt      | load={4,1,2} cpu=power9
stxsi{b,h}x             -                       7c00071a+{0,40}             xt indexed       | store={1,2} cpu=power9
lxs{d,sp}               -                       e4000002+{0,1}              ds =vrt          | load={8,4} cpu=power9
stxs{d,sp}              -                       f4000002+{0,1}              vrs ds           | store={8,4} cpu=power9
lxvr{b,h,w,d}x  LXVR{B,H,W,D}X  7c00001a+{0,40,80,c0}  indexed =xt  | load={1,2,4,8} cpu=power10
stxvr{b,h,w,d}x  STXVR{B,H,W,D}X  7c00011a+{0,40,80,c0}  xt indexed  | store={1,2,4,8} cpu=power10
lxvp{,x}                LXVP{,X}                18000000+{0,6400029a}       {dq,indexed} =xtp  | load=32 cpu=power10
stxvp{,x}               STXVP{,X}               18000001+{0,64000399}       xtp {dq,indexed}  | store=32 cpu=power10

# Prefixed: a 34-bit offset from a register or, with the second operand $1, from the instruction.
pl{b,h,w}z  PL{B,H,W}Z  0600000080000000+{8000000,20000000,0}  d34 relative =rt  | load={1,2,4} cpu=power10
plha                    PLHA                    06000000a8000000            d34 relative =rt  | load=2 cpu=power10
pl{wa,d,q}  PL{WA,D,Q}  04000000a4000000+{0,40000000,3c000000}  d34 relative ={rt,rt,rtp}  | load={4,8,16} cpu=power10
plf{s,d}  PLF{S,D}  06000000c0000000+{0,8000000}  d34 relative =frt  | load={4,8} cpu=power10
plxs{sp,d}  PLXS{SP,D}  04000000a8000000+{4000000,0}  d34 relative =vrt  | load={4,8} cpu=power10
plxv{,p}  PLXV{,P}  04000000c8000000+{0,20000000}  d34 relative ={xt_prefixed,xtp}  | load={16,32} cpu=power10
pst{b,h,w}  PST{B,H,W}  0600000090000000+{8000000,20000000,0}  rs relative d34  | store={1,2,4} cpu=power10
pst{d,q}  PST{D,Q}  04000000f0000000+{4000000,0}  {rs,rsp} relative d34  | store={8,16} cpu=power10
pstf{s,d}  PSTF{S,D}  06000000d0000000+{0,8000000}  frs relative d34  | store={4,8} cpu=power10
pstxs{sp,d}  PSTXS{SP,D}  04000000b8000000+{4000000,0}  vrs relative d34  | store={4,8} cpu=power10
pstxv{,p}  PSTXV{,P}  04000000d8000000+{0,20000000}  {xt_prefixed,xtp} relative d34  | store={16,32} cpu=power10
"""
