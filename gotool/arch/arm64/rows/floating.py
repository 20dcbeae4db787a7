"""Scalar floating point. Mostly, `{}` holds single and then double precision; Go has almost no half precision."""

ROWS = """
fmov  FMOV{S,D}  1e{2,6}04000      fn =fd
fmov  FMOV{S,D}  1e{2,6}01000      float =fd
fmov  FMOV{S,D}  {1e2,9e6}70000    rn =fd
fmov  FMOV{S,D}  {1e2,9e6}60000    fn =rd
fmov.top  -      9eaf0000          rn ~fd
fmov.top  -      9eae0000          fn =rd
fmov.h    -      1ee0{4,1}000      {fn,float} =fd   | cpu=fp16
fmov.h{w,x} -    {1,9}ee70000      rn =fd           | cpu=fp16
fmov.h{w,x} -    {1,9}ee60000      fn =rd           | cpu=fp16

f[abs,neg,sqrt]        F[ABS,NEG,SQRT]{S,D}       1e{2,6}[0c,14,1c]000                fn =fd
frint[n,p,m,z,a,x,i]   FRINT[N,P,M,Z,A,X,I]{S,D}  1e{2,6}[44,4c,54,5c,64,74,7c]000    fn =fd
f[mul,div,add,sub]     F[MUL,DIV,ADD,SUB]{S,D}    1e{2,6}0[0,1,2,3]800                fm fn? =fd
f[max,min,maxnm,minnm,nmul] F[MAX,MIN,MAXNM,MINNM,NMUL]{S,D}  1e{2,6}0[4,5,6,7,8]800  fm fn? =fd
f[madd,msub,nmadd,nmsub]    F[MADD,MSUB,NMADD,NMSUB]{S,D}     1f[000,008,200,208]000+{0,400000}  fm fa fn =fd
fcmp[,e]   FCMP[,E]{S,D}   1e{2,6}020[0,1]0  fm fn            | writes=NZCV
fcmp[,e]   FCMP[,E]{S,D}   1e{2,6}020[0,1]8  fzero fn         | writes=NZCV
fccmp[,e]  FCCMP[,E]{S,D}  1e{2,6}004[0,1]0  cond fm fn nzcv  | reads=NZCV writes=NZCV
fcsel      FCSEL{S,D}      1e{2,6}00c00      cond fn fm =fd   | reads=NZCV

frint[32z,32x,64z,64x].{s,d}  -  1e{2,6}[84,8c,94,9c]000          fn =fd        | cpu=frintts
f{abs,neg,sqrt}.h             -  1ee{0c,14,1c}000                 fn =fd        | cpu=fp16
frint{n,p,m,z,a,x,i}.h        -  1ee{44,4c,54,5c,64,74,7c}000     fn =fd        | cpu=fp16
f{mul,div,add,sub,max,min,maxnm,minnm,nmul}.h  -  1ee0{0,1,2,3,4,5,6,7,8}800  fm fn =fd  | cpu=fp16
f{madd,msub,nmadd,nmsub}.h    -  1f{c00,c08,e00,e08}000           fm fa fn =fd  | cpu=fp16
fcmp[,e].h  -  1ee020[0,1]{0,8}  {fm,fzero} fn    | writes=NZCV cpu=fp16
fccmp[,e].h -  1ee004[0,1]0      cond fm fn nzcv  | reads=NZCV writes=NZCV cpu=fp16
fcsel.h     -  1ee00c00          cond fn fm =fd   | reads=NZCV cpu=fp16

# Conversions. A name's suffix is the source and then the destination, as in Go's mnemonics.
fcvt       FCVT{SD,SH,DS,DH,HS,HD}   1e{22c,23c,624,63c,e24,e2c}000     fn =fd
fcvtz[s,u] FCVTZ[S,U]{SW,S,DW,D}     {1e3,9e3,1e7,9e7}[8,9]0000         fn =rd
[s,u]cvtf  [S,U]CVTF{WS,S,WD,D}      {1e2,9e2,1e6,9e6}[2,3]0000         rn =fd
fcvt[ns,nu,as,au,ps,pu,ms,mu].{sw,sx,dw,dx}  -  {1e2,9e2,1e6,9e6}00000+[0,1,4,5,8,9,10,11]0000  fn =rd
fcvt[ns,nu,as,au,ps,pu,ms,mu,zs,zu].h{w,x}   -  {1,9}ee00000+[0,1,4,5,8,9,10,11,18,19]0000      fn =rd  | cpu=fp16
[s,u]cvtf.{w,x}h          -  {1,9}ee[2,3]0000                      rn =fd  | cpu=fp16
fcvtz[s,u].{sw,sx,dw,dx}  -  {1e1,9e1,1e5,9e5}[8,9]{8,0,8,0}000    fraction{32,64,32,64} fn =rd
[s,u]cvtf.{ws,xs,wd,xd}   -  {1e0,9e0,1e4,9e4}[2,3]{8,0,8,0}000    fraction{32,64,32,64} rn =fd
fjcvtzs                   -  1e7e0000                              fn =rd  | writes=NZCV cpu=jscvt
bfcvt                     -  1e634000                              fn =fd  | cpu=bf16
"""
