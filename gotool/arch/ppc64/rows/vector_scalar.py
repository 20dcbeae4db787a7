"""VSX and the matrix instructions, in VS0 to VS63."""

ROWS = """
# Moves from and to the general registers. They take any name of a register.
mfvsrd                  MFVSRD,MFFPRD,MFVRD     7c000066                    xt =ra
mfvsrd                  MFVSRD,MFFPRD,MFVRD     7c000066                    frs =ra          | alias
mfvsr{wz,ld}            MFVSR{WZ,LD}            7c0000e6+{0,180}            xt =ra           | {,cpu=power9}
mfvsr{wz,ld}            MFVSR{WZ,LD}            7c0000e6+{0,180}            frs =ra          | alias {,cpu=power9}
mtvsrd                  MTVSRD,MTFPRD,MTVRD     7c000166                    ra =xt
mtvsrd                  MTVSRD,MTFPRD,MTVRD     7c000166                    ra =frt          | alias
mtvsrw{a,z,s}           MTVSRW{A,Z,S}           7c0001a6+{0,40,180}         ra =xt           | {,,cpu=power9}
mtvsrw{a,z,s}           MTVSRW{A,Z,S}           7c0001a6+{0,40,180}         ra =frt          | alias {,,cpu=power9}
mtvsrdd                 MTVSRDD                 7c000366                    ra0 rb =xt       | cpu=power9

# Logic.
xxl{and,nand,nor}       XXL{AND,NAND,NOR}       f0000410+{0,180,100}        xa xb =xt
xxl{and,nand,nor}       XXL{AND,NAND,NOR}       f0000410+{0,180,100}        fra frb =frt     | alias
xxlor                   XXLOR,XXLORQ            f0000490                    xa xb =xt
xxlor                   XXLOR,XXLORQ            f0000490                    fra frb =frt     | alias
xxl{xor,eqv,andc,orc}   XXL{XOR,EQV,ANDC,ORC}   f0000450+{80,180,0,100}     xa xb =xt        | cancels
xxl{xor,eqv,andc,orc}   XXL{XOR,EQV,ANDC,ORC}   f0000450+{80,180,0,100}     fra frb =frt     | alias
xxsel                   XXSEL                   f0000030                    xa xb xc =xt
xxeval                  XXEVAL                  0500000088000010            xa xb xc u8@32 =xt  | cpu=power10
xxblendv{b,h,w,d}       XXBLENDV{B,H,W,D}       0500000084000000+{0,10,20,30}  xa xb xc =xt  | cpu=power10
xvtlsbb                 XVTLSBB                 f002076c                    xb =bf           | cpu=power10

# Moving elements.
xxmrg{h,l}w             XXMRG{H,L}W             f0000090+{0,100}            xa xb =xt
xx{permdi,sldwi}        XX{PERMDI,SLDWI}        f0000010+{40,0}             xa xb t2@8 =xt | selects
xx{permdi,sldwi}        XX{PERMDI,SLDWI}        f0000010+{40,0}             xa t2@8 xb =xt   | alias
xxspltw                 XXSPLTW                 f0000290                    xb t2@16 =xt
# Go keeps five bits of the eight.
xxspltib                XXSPLTIB                f00002d0                    t5@11 =xt        | cpu=power9
xxspltib                -                       f00002d0                    u8@11 =xt        | cpu=power9
xxperm{,r}              {XXPERM,-}              f00000d0+{0,100}            xa xb +xt        | cpu=power9 selects
xxbr{h,w,d,q}           XXBR{H,W,D,Q}           f007076c+{0,80000,100000,180000}  xb =xt     | cpu=power9
xx{extractuw,insertw}   -                       f0000294+{0,40}             xb u4@16 {=,~}xt  | cpu=power9
xxpermx                 XXPERMX                 0500000088000000            xa xb xc u3@32 =xt  | cpu=power10 selects
xxsplti{w,dp}           XXSPLTI{W,DP}           0500000080040000+{20000,0}  imm32 =xt_splat  | cpu=power10
xxsplti32dx             XXSPLTI32DX             0500000080000000            u1@17 imm32 ~xt_splat  | cpu=power10
xxgenpcv{b,h,w,d}m      XXGENPCV{B,H,W,D}M      f0000728+{0,2,40,42}        vrb u5@16 =xt    | cpu=power10
lxvkq                   LXVKQ                   f01f02d0                    u5@11 =xt        | cpu=power10

# Conversions.
xscv{dpsp,spdp,dpspn,spdpn}  XSCV{DPSP,SPDP,DPSPN,SPDPN}  f0000424+{0,100,8,108}  xb =xt
xvcv{dpsp,spdp}         XVCV{DPSP,SPDP}         f0000624+{0,100}            xb =xt
xscvdp[s,u]x{d,w}s      XSCVDP[S,U]X{D,W}S      f0000120+[40,0]+{400,0}     xb =xt
xvcvdp[s,u]x{d,w}s      XVCVDP[S,U]X{D,W}S      f0000320+[40,0]+{400,0}     xb =xt
xvcvsp[s,u]x{d,w}s      XVCVSP[S,U]X{D,W}S      f0000220+[40,0]+{400,0}     xb =xt
xscv[s,u]xd{d,s}p       XSCV[S,U]XD{D,S}P       f00004a0+[40,0]+{100,0}     xb =xt
xvcv[s,u]xd{d,s}p       XVCV[S,U]XD{D,S}P       f00006a0+[40,0]+{100,0}     xb =xt
xvcv[s,u]xw{d,s}p       XVCV[S,U]XW{D,S}P       f00002a0+[40,0]+{100,0}     xb =xt
x{scvdphp,scvhpdp,vcvsphp,vcvhpsp}  -           f010056c+{10000,0,90200,80200}  xb =xt       | cpu=power9
xvcv{spbf16,bf16spn}    XVCV{SPBF16,BF16SPN}    f010076c+{10000,0}          xb =xt           | cpu=power10
xsr{dpi,dpic,dpim,dpip,dpiz,sp}  -              f0000124+{0,88,c0,80,40,340}  xb =xt
xvr[d,s]pi{,c,m,p,z}    -                       f0000224+[100,0]+{0,88,c0,80,40}  xb =xt

# Arithmetic.
x[s,v]{add,sub,mul,div}dp  -                    f0000100+[0,200]+{0,40,80,c0}  xa xb =xt
x[s,v]{add,sub,mul,div}sp  -                    f0000000+[0,200]+{0,40,80,c0}  xa xb =xt
x[s,v]{sqrt,re,rsqrte}dp  -                     f0000128+[0,200]+{4,40,0}   xb =xt
x[s,v]{sqrt,re,rsqrte}sp  -                     f0000028+[0,200]+{4,40,0}   xb =xt
x[s,v]{madd,msub,nmadd,nmsub}adp  -             f0000108+[0,200]+{0,80,400,480}  xa xb +xt
x[s,v]{madd,msub,nmadd,nmsub}asp  -             f0000008+[0,200]+{0,80,400,480}  xa xb +xt
x[s,v]{madd,msub,nmadd,nmsub}mdp  -             f0000148+[0,200]+{0,80,400,480}  xa xb +xt
x[s,v]{madd,msub,nmadd,nmsub}msp  -             f0000048+[0,200]+{0,80,400,480}  xa xb +xt
x[s,v]{max,min,cpsgn}dp  -                      f0000500+[0,200]+{0,40,80}  xa xb =xt
xv{max,min,cpsgn}sp     -                       f0000600+{0,40,80}          xa xb =xt
x[s,v]{abs,nabs,neg}dp  -                       f0000564+[0,200]+{0,40,80}  xb =xt
xv{abs,nabs,neg}sp      -                       f0000664+{0,40,80}          xb =xt
xs{max,min}jdp          XS{MAX,MIN}JDP          f0000480+{0,40}             xa xb =xt        | cpu=power9
xs{max,min}jdp          XS{MAX,MIN}JDP          f0000480+{0,40}             fra frb =frt     | alias cpu=power9
xs{max,min}cdp          -                       f0000400+{0,40}             xa xb =xt        | cpu=power9
xsx{exp,sig}dp          -                       f000056c+{0,10000}          xb =rt           | cpu=power9
xsiexpdp                -                       f000072c                    ra rb =xt        | cpu=power9
xvx[exp,sig]{d,s}p      -                       f000076c+[0,10000]+{0,80000}  xb =xt         | cpu=power9
xviexp{d,s}p            -                       f00006c0+{100,0}            xa xb =xt        | cpu=power9

# Comparisons and tests.
xscmp{u,o}dp            -                       f0000118+{0,40}             xa xb =bf
xvcmp[eq,gt,ge]dp{,.}   -                       f0000318+[0,40,80]+{0,400}  xa xb =xt        | writes={,CR6}
xvcmp[eq,gt,ge]sp{,.}   -                       f0000218+[0,40,80]+{0,400}  xa xb =xt        | writes={,CR6}
x{stdivd,vtdivd,vtdivs}p  -                     f00001e8+{0,200,100}        xa xb =bf
x{stsqrtd,vtsqrtd,vtsqrts}p  -                  f00001a8+{0,200,100}        xb =bf
xscmp{eq,gt,ge}dp       -                       f0000018+{0,40,80}          xa xb =xt        | cpu=power9
xscmpexpdp              -                       f00001d8                    xa xb =bf        | cpu=power9
xststdc{d,s}p           -                       f00004a8+{100,0}            xb u7@16 =bf     | cpu=power9
xvtstdc{d,s}p           -                       f00006a8+{100,0}            xb dcmx =xt      | cpu=power9

# Quadruple precision.
xs[add,sub,mul,div]qp{,o}  -                    fc000008+[0,400,40,440]+{0,1}  vra vrb =vrt  | cpu=power9
xs[madd,msub,nmadd,nmsub]qp{,o}  -              fc000308+[0,40,80,c0]+{0,1}  vra vrb +vrt    | cpu=power9
xs{abs,nabs,neg,sqrt,xexp,xsig}qp  -            fc000648+{0,80000,100000,1b0000,20000,120000}  vrb =vrt  | cpu=power9
xs{cpsgn,iexp}qp        -                       fc0000c8+{0,600}            vra vrb =vrt     | cpu=power9
xscmp{u,o,exp}qp        -                       fc000108+{400,0,40}         vra vrb =bf      | cpu=power9
xscv{dp,sd,ud}qp        -                       fc020688+{140000,80000,0}   vrb =vrt         | cpu=power9
xscvqp{dp,dpo,sdz,udz,swz,uwz}  -               fc010688+{130000,130001,180000,100000,80000,0}  vrb =vrt  | cpu=power9
xscmp{eq,ge,gt}qp       XSCMP{EQ,GE,GT}QP       fc000088+{0,100,140}        vra vrb =vrt     | cpu=power10
xs{max,min}cqp          XS{MAX,MIN}CQP          fc000548+{0,80}             vra vrb =vrt     | cpu=power10
xscv{qpuqz,qpsqz,uqqp,sqqp}  XSCV{QPUQZ,QPSQZ,UQQP,SQQP}  fc000688+{0,80000,30000,b0000}  vrb =vrt  | cpu=power10

# Matrices. An accumulator An overlays VS(4n) to VS(4n+3).
xx{mfacc,mtacc,setaccz}  XX{MFACC,MTACC,SETACCZ}  7c000162+{0,10000,30000}  {+,+,=}at        | cpu=power10
xv{i4ger8,i8ger4,i16ger2,i16ger2s} XV{I4GER8,I8GER4,I16GER2,I16GER2S} ec000018+{100,0,240,140} xa xb =at | cpu=power10
xv{i4ger8,i8ger4,i8ger4s}pp  XV{I4GER8,I8GER4,I8GER4S}PP  ec000010+{100,0,308}  xa xb +at    | cpu=power10
xvi16ger2{,s}pp         XVI16GER2{,S}PP         ec000150+{208,0}            xa xb +at        | cpu=power10
xv[bf16ger2,f16ger2,f32ger]  XV[BF16GER2,F16GER2,F32GER]  ec000098+[100,0,40]  xa xb =at     | cpu=power10
xv[b,]f16ger2{pp,pn,np,nn}  XV[B,]F16GER2{PP,PN,NP,NN}  ec000090+[100,0]+{0,400,200,600}  xa xb +at  | cpu=power10
xvf32ger{pp,pn,np,nn}   XVF32GER{PP,PN,NP,NN}   ec0000d0+{0,400,200,600}    xa xb +at        | cpu=power10
xvf64ger                XVF64GER                ec0001d8                    xap xb =at       | cpu=power10
xvf64ger{pp,pn,np,nn}   XVF64GER{PP,PN,NP,NN}   ec0001d0+{0,400,200,600}    xap xb +at       | cpu=power10
xvf64ger                XVF64GER                ec0001d8                    xa xb =at        | alias cpu=power10
xvf64ger{pp,pn,np,nn}   XVF64GER{PP,PN,NP,NN}   ec0001d0+{0,400,200,600}    xa xb +at        | alias cpu=power10
pmxvi4ger8{,pp}         PMXVI4GER8{,PP}         07900000ec000110+{8,0}      xa xb xmsk ymsk u8@40 {=,+}at  | cpu=power10
pmxvi8ger4{,pp,spp}  PMXVI8GER4{,PP,SPP}  07900000ec000010+{8,0,308}  xa xb xmsk ymsk u4@44 {=,+,+}at  | cpu=power10
pmxvi16ger2{,pp}        PMXVI16GER2{,PP}        07900000ec000258+{0,100}    xa xb xmsk ymsk u2@46 {=,+}at  | cpu=power10
pmxvi16ger2s{,pp}       PMXVI16GER2S{,PP}       07900000ec000150+{8,0}      xa xb xmsk ymsk u2@46 {=,+}at  | cpu=power10
pmxv[b,]f16ger2         PMXV[B,]F16GER2         07900000ec000098+[100,0]    xa xb xmsk ymsk u2@46 =at  | cpu=power10
pmxv[b,]f16ger2p{p,n}  PMXV[B,]F16GER2P{P,N}  07900000ec000090+[100,0]+{0,400}  xa xb xmsk ymsk u2@46 +at  | cpu=power10
pmxv[b,]f16ger2n{p,n}  PMXV[B,]F16GER2N{P,N}  07900000ec000290+[100,0]+{0,400}  xa xb xmsk ymsk u2@46 +at  | cpu=power10
pmxvf32ger              PMXVF32GER              07900000ec0000d8            xa xb xmsk ymsk =at  | cpu=power10
pmxvf32ger{pp,pn,np,nn}  PMXVF32GER{PP,PN,NP,NN}  07900000ec0000d0+{0,400,200,600}  xa xb xmsk ymsk +at  | cpu=power10
pmxvf64ger              PMXVF64GER              07900000ec0001d8            xap xb xmsk u2@34 =at  | cpu=power10
pmxvf64ger{pp,pn,np,nn}  PMXVF64GER{PP,PN,NP,NN}  07900000ec0001d0+{0,400,200,600}  xap xb xmsk u2@34 +at  | cpu=power10
"""
