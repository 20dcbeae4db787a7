"""Loads, stores and atomics. Mostly, `{}` holds the sizes."""

ROWS = """
# Integer loads.
ldr{b,h,,}   MOV{BU,HU,WU,D}  {3,7,b,f}9400000  scaled{1,2,4,8} =rd    | load={1,2,4,8}
ldur{b,h,,}  MOV{BU,HU,WU,D}  {3,7,b,f}8400000  unscaled =rd           | load={1,2,4,8}
ldr{b,h,,}   MOV{BU,HU,WU,D}  {3,7,b,f}8600800  indexed{1,2,4,8} =rd   | load={1,2,4,8}
ldr{b,h,,}   MOV{BU,HU,WU,D}.[P,W]  {3,7,b,f}8400[4,c]00  unscaled =rd | load={1,2,4,8} update=[post,pre]
ldrs{b,h,w}  MOV{B,H,W}       {3,7,b}9800000    scaled{1,2,4} =rd      | load={1,2,4}
ldurs{b,h,w} MOV{B,H,W}       {3,7,b}8800000    unscaled =rd           | load={1,2,4}
ldrs{b,h,w}  MOV{B,H,W}       {3,7,b}8a00800    indexed{1,2,4} =rd     | load={1,2,4}
ldrs{b,h,w}  MOV{B,H,W}.[P,W] {3,7,b}8800[4,c]00  unscaled =rd         | load={1,2,4} update=[post,pre]
ldrs{b,h}.w  -                {3,7}9c00000      scaled{1,2} =rd        | load={1,2}
ldurs{b,h}.w -                {3,7}8c00000      unscaled =rd           | load={1,2}
ldrs{b,h}.w  -                {3,7}8e00800      indexed{1,2} =rd       | load={1,2}
ldrs{b,h}.w.[post,pre] -      {3,7}8c00[4,c]00  unscaled =rd           | load={1,2} update=[post,pre]
{ldr.w,ldr.x,ldrsw}    -      {1,5,9}8000000    near =rd

# Integer stores. An unsigned mnemonic stores as the signed one does.
str{b,h,,}   MOV{B,H,W,D},MOV{BU,HU,WU,D}  {3,7,b,f}9000000  rd scaled{1,2,4,8}   | store={1,2,4,8}
stur{b,h,,}  MOV{B,H,W,D},MOV{BU,HU,WU,D}  {3,7,b,f}8000000  rd unscaled          | store={1,2,4,8}
str{b,h,,}   MOV{B,H,W,D},MOV{BU,HU,WU,D}  {3,7,b,f}8200800  rd indexed{1,2,4,8}  | store={1,2,4,8}
str{b,h,,}   MOV{B,H,W,D}.[P,W],MOV{BU,HU,WU,D}.[P,W]  {3,7,b,f}8000[4,c]00  rd unscaled \
                                                                       | store={1,2,4,8} update=[post,pre]

# Floating-point loads and stores.
ldr   FMOV{S,D,Q}        {bd4,fd4,3dc}00000        scaled{4,8,16} =fd  | load={4,8,16}
ldur  FMOV{S,D,Q}        {bc4,fc4,3cc}00000        unscaled =fd        | load={4,8,16}
ldr   FMOV{S,D}          {b,f}c600800              indexed{4,8} =fd    | load={4,8}
ldr   FMOV{S,D,Q}.[P,W]  {bc4,fc4,3cc}00[4,c]00    unscaled =fd        | load={4,8,16} update=[post,pre]
str   FMOV{S,D,Q}        {bd0,fd0,3d8}00000        fd scaled{4,8,16}   | store={4,8,16}
stur  FMOV{S,D,Q}        {bc0,fc0,3c8}00000        fd unscaled         | store={4,8,16}
str   FMOV{S,D}          {b,f}c200800              fd indexed{4,8}     | store={4,8}
str   FMOV{S,D,Q}.[P,W]  {bc0,fc0,3c8}00[4,c]00    fd unscaled         | store={4,8,16} update=[post,pre]
ldr.{b,h}            -   {3,7}d400000              scaled{1,2} =fd     | load={1,2}
ldur.{b,h}           -   {3,7}c400000              unscaled =fd        | load={1,2}
ldr.{b,h,q}          -   {3c6,7c6,3ce}00800        indexed{1,2,16} =fd | load={1,2,16}
ldr.{b,h}.[post,pre] -   {3,7}c400[4,c]00          unscaled =fd        | load={1,2} update=[post,pre]
ldr.{s,d,q}          -   {1,5,9}c000000            near =fd
str.{b,h}            -   {3,7}d000000              fd scaled{1,2}      | store={1,2}
stur.{b,h}           -   {3,7}c000000              fd unscaled         | store={1,2}
str.{b,h,q}          -   {3c2,7c2,3ca}00800        fd indexed{1,2,16}  | store={1,2,16}
str.{b,h}.[post,pre] -   {3,7}c000[4,c]00          fd unscaled         | store={1,2} update=[post,pre]

# Pairs.
ldp{,,sw} LDP{,W,SW}[,.P,.W]   {a,2,6}[94,8c,9c]00000  paired{8,4,4} =rpair   | load={16,8,8} update=[,post,pre]
stp       STP{,W}[,.P,.W]      {a,2}[90,88,98]00000    rpair paired{8,4}      | store={16,8} update=[,post,pre]
ldp       FLDP{S,D,Q}[,.P,.W]  {2,6,a}[d4,cc,dc]00000  paired{4,8,16} =fpair  | load={8,16,32} update=[,post,pre]
stp       FSTP{S,D,Q}[,.P,.W]  {2,6,a}[d0,c8,d8]00000  fpair paired{4,8,16}   | store={8,16,32} update=[,post,pre]
ldnp.{w,x,s,d,q} -   {28,a8,2c,6c,ac}400000  paired{4,8,4,8,16} ={r,r,f,f,f}pair  | load={8,16,8,16,32}
stnp.{w,x,s,d,q} -   {28,a8,2c,6c,ac}000000  {r,r,f,f,f}pair paired{4,8,4,8,16}   | store={8,16,8,16,32}

# Prefetches, which never fault.
prfm   PRFM  f9800000  scaled8 {fetch,fetchnumber}
rprfm  RPRFM f8a04818  base rm.30 {range,rangenumber}
prfm   -     f8a00800  indexed8 fetchnumber
prfm   -     d8000000  near fetchnumber
prfum  -     f8800000  unscaled fetchnumber

# Ordered and exclusive accesses.
ld[a,x,ax]r{b,h,,} LD[A,X,AX]R{B,H,W,}  {0,4,8,c}8[dff,5f7,5ff]c00  base =rd        | load={1,2,4,8}
stlr{b,h,,}        STLR{B,H,W,}         {0,4,8,c}89ffc00            rd base         | store={1,2,4,8}
st[,l]xr{b,h,,}    ST[,L]XR{B,H,W,}     {0,4,8,c}800[7,f]c00        rd base =rm     | store={1,2,4,8}
ld[,a]xp           LD[,A]XP{W,}         {8,c}87f[0,8]000            base =rpair     | load={8,16}
st[,l]xp           ST[,L]XP{W,}         {8,c}820[0,8]000            rpair base =rm  | store={8,16}
ldtr{b,h,.w,.x}    -                    {3,7,b,f}8400800            unscaled =rd    | load={1,2,4,8}
sttr{b,h,.w,.x}    -                    {3,7,b,f}8000800            rd unscaled     | store={1,2,4,8}
ldapr{b,h,.w,.x}   -                    {3,7,b,f}8bfc000            base =rd        | load={1,2,4,8} cpu=rcpc
ldapur{b,h,.w,.x}  -                    {1,5,9,d}9400000            unscaled =rd    | load={1,2,4,8} cpu=rcpc2
ldapurs{b,h,w}     -                    {1,5,9}9800000              unscaled =rd    | load={1,2,4} cpu=rcpc2
stlur{b,h,.w,.x}   -                    {1,5,9,d}9000000            rd unscaled     | store={1,2,4,8} cpu=rcpc2

# Atomics. `[]` holds the orderings.
swp[,l,a,al]{b,h,,}    SWP[,L,A,AL]{B,H,W,D}    {3,7,b,f}8[2,6,a,e]08000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
ldadd[,l,a,al]{b,h,,}  LDADD[,L,A,AL]{B,H,W,D}  {3,7,b,f}8[2,6,a,e]00000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
ldclr[,l,a,al]{b,h,,}  LDCLR[,L,A,AL]{B,H,W,D}  {3,7,b,f}8[2,6,a,e]01000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
ldeor[,l,a,al]{b,h,,}  LDEOR[,L,A,AL]{B,H,W,D}  {3,7,b,f}8[2,6,a,e]02000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
ldset[,l,a,al]{b,h,,}  LDOR[,L,A,AL]{B,H,W,D}   {3,7,b,f}8[2,6,a,e]03000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
ldsmax[,l,a,al]{b,h,.w,.x} -  {3,7,b,f}8[2,6,a,e]04000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
ldsmin[,l,a,al]{b,h,.w,.x} -  {3,7,b,f}8[2,6,a,e]05000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
ldumax[,l,a,al]{b,h,.w,.x} -  {3,7,b,f}8[2,6,a,e]06000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
ldumin[,l,a,al]{b,h,.w,.x} -  {3,7,b,f}8[2,6,a,e]07000  rm base =rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
cas[,al]{b,h,,}  CAS[,AL]{B,H,W,D}  {0,4,8,c}8[a07,e0f]c00  +rm base rd \
                                                                       | load={1,2,4,8} store={1,2,4,8} cpu=lse
cas[l,a]         CAS[L,A]{W,D}      {8,c}8[a0f,e07]c00      +rm base rd        | load={4,8} store={4,8} cpu=lse
cas[l,a]{b,h}    -                  {0,4}8[a0f,e07]c00      +rm base rd        | load={1,2} store={1,2} cpu=lse
casp             CASP{W,D}          {0,4}8207c00            +mpair base dpair  | load={8,16} store={8,16} cpu=lse
casp[l,a,al].{w,x} -                {0,4}8[20f,607,60f]c00  +mpair base dpair  | load={8,16} store={8,16} cpu=lse

# Whole vectors. `{}` holds LD1 with one to four registers, or LD2 to LD4; `[]`, the ways to address them.
ld1 VLD1[,.P]  0c40{7,a,6,2}000+[0,800000]  [base,stride] ={1,2,3,4}*vd.half | load={8,16,24,32} update=[,post]
ld1 VLD1.P  0c40{7,a,6,2}000+9f0000  step{8,16,24,32} ={1,2,3,4}*vd.half | load={8,16,24,32} update=post
st1 VST1[,.P]  0c00{7,a,6,2}000+[0,800000]  {1,2,3,4}*vd.half [base,stride] | store={8,16,24,32} update=[,post]
st1 VST1.P  0c00{7,a,6,2}000+9f0000  {1,2,3,4}*vd.half step{8,16,24,32} | store={8,16,24,32} update=post
ld1 VLD1[,.P]  4c40{7,a,6,2}000+[0,800000]  [base,stride] ={1,2,3,4}*vd.full | load={16,32,48,64} update=[,post]
ld1 VLD1.P  4c40{7,a,6,2}000+9f0000  step{16,32,48,64} ={1,2,3,4}*vd.full | load={16,32,48,64} update=post
st1 VST1[,.P]  4c00{7,a,6,2}000+[0,800000]  {1,2,3,4}*vd.full [base,stride] | store={16,32,48,64} update=[,post]
st1 VST1.P  4c00{7,a,6,2}000+9f0000  {1,2,3,4}*vd.full step{16,32,48,64} | store={16,32,48,64} update=post
ld{2,3,4} VLD{2,3,4}[,.P]  0c40{8,4,0}000+[0,800000]  [base,stride] ={2,3,4}*vd.halfBHS | load={16,24,32} update=[,post]
ld{2,3,4} VLD{2,3,4}.P  0c40{8,4,0}000+9f0000  step{16,24,32} ={2,3,4}*vd.halfBHS | load={16,24,32} update=post
st{2,3,4} VST{2,3,4}[,.P]  0c00{8,4,0}000+[0,800000]  {2,3,4}*vd.halfBHS [base,stride] | store={16,24,32} update=[,post]
st{2,3,4} VST{2,3,4}.P  0c00{8,4,0}000+9f0000  {2,3,4}*vd.halfBHS step{16,24,32} | store={16,24,32} update=post
ld{2,3,4} VLD{2,3,4}[,.P]  4c40{8,4,0}000+[0,800000]  [base,stride] ={2,3,4}*vd.full | load={32,48,64} update=[,post]
ld{2,3,4} VLD{2,3,4}.P  4c40{8,4,0}000+9f0000  step{32,48,64} ={2,3,4}*vd.full | load={32,48,64} update=post
st{2,3,4} VST{2,3,4}[,.P]  4c00{8,4,0}000+[0,800000]  {2,3,4}*vd.full [base,stride] | store={32,48,64} update=[,post]
st{2,3,4} VST{2,3,4}.P  4c00{8,4,0}000+9f0000  {2,3,4}*vd.full step{32,48,64} | store={32,48,64} update=post

# One element of each register, loaded into every lane. `{}` holds the sizes.
ld1r VLD1R[,.P]  0d40c{0,4,8,c}00+[0,800000]  [base,stride] =1*vd.{B,H,S,D12} | load={1,2,4,8} update=[,post]
ld1r VLD1R.P  0d40c{0,4,8,c}00+9f0000  step{1,2,4,8} =1*vd.{B,H,S,D12} | load={1,2,4,8} update=post
ld2r VLD2R[,.P]  0d60c{0,4,8,c}00+[0,800000]  [base,stride] =2*vd.{B,H,S,D12} | load={2,4,8,16} update=[,post]
ld2r VLD2R.P  0d60c{0,4,8,c}00+9f0000  step{2,4,8,16} =2*vd.{B,H,S,D12} | load={2,4,8,16} update=post
ld3r VLD3R[,.P]  0d40e{0,4,8,c}00+[0,800000]  [base,stride] =3*vd.{B,H,S,D12} | load={3,6,12,24} update=[,post]
ld3r VLD3R.P  0d40e{0,4,8,c}00+9f0000  step{3,6,12,24} =3*vd.{B,H,S,D12} | load={3,6,12,24} update=post
ld4r VLD4R[,.P]  0d60e{0,4,8,c}00+[0,800000]  [base,stride] =4*vd.{B,H,S,D12} | load={4,8,16,32} update=[,post]
ld4r VLD4R.P  0d60e{0,4,8,c}00+9f0000  step{4,8,16,32} =4*vd.{B,H,S,D12} | load={4,8,16,32} update=post

# One lane of each register.
ld1 VLD1[,.P]  0d40{00,40,80,84}00+[0,800000]  [base,stride] ~vd.{B,H,S,D}@lane | load={1,2,4,8} update=[,post]
ld1 VLD1.P  0d40{00,40,80,84}00+9f0000  step{1,2,4,8} ~vd.{B,H,S,D}@lane | load={1,2,4,8} update=post
st1 VST1[,.P]  0d00{00,40,80,84}00+[0,800000]  vd.{B,H,S,D}@lane [base,stride] | store={1,2,4,8} update=[,post]
st1 VST1.P  0d00{00,40,80,84}00+9f0000  vd.{B,H,S,D}@lane step{1,2,4,8} | store={1,2,4,8} update=post
ld2[,.post] -  0d60{00,40,80,84}00+[0,800000]  [base,stride] ~2*vd.{B,H,S,D}@lane | load={2,4,8,16} update=[,post]
ld2.post -  0d60{00,40,80,84}00+9f0000  step{2,4,8,16} ~2*vd.{B,H,S,D}@lane | load={2,4,8,16} update=post
st2[,.post] -  0d20{00,40,80,84}00+[0,800000]  2*vd.{B,H,S,D}@lane [base,stride] | store={2,4,8,16} update=[,post]
st2.post -  0d20{00,40,80,84}00+9f0000  2*vd.{B,H,S,D}@lane step{2,4,8,16} | store={2,4,8,16} update=post
ld3[,.post] -  0d40{20,60,a0,a4}00+[0,800000]  [base,stride] ~3*vd.{B,H,S,D}@lane | load={3,6,12,24} update=[,post]
ld3.post -  0d40{20,60,a0,a4}00+9f0000  step{3,6,12,24} ~3*vd.{B,H,S,D}@lane | load={3,6,12,24} update=post
st3[,.post] -  0d00{20,60,a0,a4}00+[0,800000]  3*vd.{B,H,S,D}@lane [base,stride] | store={3,6,12,24} update=[,post]
st3.post -  0d00{20,60,a0,a4}00+9f0000  3*vd.{B,H,S,D}@lane step{3,6,12,24} | store={3,6,12,24} update=post
ld4[,.post] -  0d60{20,60,a0,a4}00+[0,800000]  [base,stride] ~4*vd.{B,H,S,D}@lane | load={4,8,16,32} update=[,post]
ld4.post -  0d60{20,60,a0,a4}00+9f0000  step{4,8,16,32} ~4*vd.{B,H,S,D}@lane | load={4,8,16,32} update=post
st4[,.post] -  0d20{20,60,a0,a4}00+[0,800000]  4*vd.{B,H,S,D}@lane [base,stride] | store={4,8,16,32} update=[,post]
st4.post -  0d20{20,60,a0,a4}00+9f0000  4*vd.{B,H,S,D}@lane step{4,8,16,32} | store={4,8,16,32} update=post
"""
