"""The vector instructions: LSX has 128 bits, and LASX 256.

Most LASX instructions are twins of LSX ones, so they are written once, as LSX. `vector_rows` derives the twins.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LSX_ONLY = """
# Loads and stores.
vld            VMOVQ  2c000000             mem12 =vd | load=16
vst            VMOVQ  2c400000             vd mem12 | store=16
vldx           VMOVQ  38400000             (rj)(rk) =vd | load=16
vstx           VMOVQ  38440000             vd (rj)(rk) | store=16
vldrepl.{b,h}  VMOVQ  30400000+{400000,0}  mem{12,11x2} =vd.{B16,H8} | load={1,2}
vldrepl.{w,d}  VMOVQ  30100000+{100000,0}  mem{10x4,9x8} =vd.{W4,V2} | load={4,8}
vstelm.{b,h}   -      31400000+{400000,0}  lane{4,3} vd mem{8,8x2} | store={1,2}
vstelm.{w,d}   -      31100000+{100000,0}  lane{2,1} vd mem{8x4,8x8} | store={4,8}

# Moves.
vslli.d                   VMOVQ  732d0000                               vj =vd | short
vreplgr2vr.{b,h,w,d}      VMOVQ  729f0000+{0,400,800,c00}               rj =vd.{B16,H8,W4,V2}
vinsgr2vr.{b,h,w,d}       VMOVQ  72eb8000+{0,4000,6000,7000}            rj ~vd.{B,H,W,V}
vpickve2gr.{b,h,w,d}[,u]  VMOVQ  72ef8000+{0,4000,6000,7000}+[0,40000]  vj.{B,H,W,V}[,U] =rd
vreplvei.{b,h,w,d}        VMOVQ  72f78000+{0,4000,6000,7000}            vj.{B,H,W,V} =vd.{B16,H8,W4,V2}
"""

_LASX_ONLY = """
# Loads and stores.
xvld            XVMOVQ  2c800000             mem12 =xd | load=32
xvst            XVMOVQ  2cc00000             xd mem12 | store=32
xvldx           XVMOVQ  38480000             (rj)(rk) =xd | load=32
xvstx           XVMOVQ  384c0000             xd (rj)(rk) | store=32
xvldrepl.{b,h}  XVMOVQ  32400000+{400000,0}  mem{12,11x2} =xd.{B32,H16} | load={1,2}
xvldrepl.{w,d}  XVMOVQ  32100000+{100000,0}  mem{10x4,9x8} =xd.{W8,V4} | load={4,8}
xvstelm.{b,h}   -       33400000+{400000,0}  lane{5,4} xd mem{8,8x2} | store={1,2}
xvstelm.{w,d}   -       33100000+{100000,0}  lane{3,2} xd mem{8x4,8x8} | store={4,8}

# Moves.
xvslli.d                XVMOVQ  772d0000                          xj =xd | short
xvreplgr2vr.{b,h,w,d}   XVMOVQ  769f0000+{0,400,800,c00}          rj =xd.{B32,H16,W8,V4}
xvinsgr2vr.{w,d}        XVMOVQ  76ebc000+{0,2000}                 rj ~xd.{W,V}
xvpickve2gr.{w,d}[,u]   XVMOVQ  76efc000+{0,2000}+[0,40000]       xj.{W,V}[,U] =rd
xvinsve0.{w,d}          XVMOVQ  76ffc000+{0,2000}                 xj ~xd.{W,V}
xvpickve.{w,d}          XVMOVQ  7703c000+{0,2000}                 xj.{W,V} =xd
xvreplve0.{b,h,w,d,q}   XVMOVQ  77070000+{0,8000,c000,e000,f000}  xj =xd.{B32,H16,W8,V4,Q2}
xvrepl128vei.{b,h,w,d}  -       76f78000+{0,4000,6000,7000}       idx{4,3,2,1} xj =xd

# Operations that cross the two halves.
xvperm.w                   -             757d0000                       xk xj =xd
xvpermi.{d,q}              XVPERMI{V,Q}  77e80000+{0,40000}             ui8 xj? {=,+}xd
vext2xv.{h,w,d}[,u].b[,u]  -             769f1000+{0,400,800}+[0,1800]  xj =xd
vext2xv.{w,d}[,u].h[,u]    -             769f1c00+{0,400}+[0,1800]      xj =xd
vext2xv.d[,u].w[,u]        -             769f2400+[0,1800]              xj =xd
"""

_TWINS = """
# Integer arithmetic.
vadd.{b,h,w,d}      VADD{B,H,W,V}    700a0000+{0,8000,10000,18000}  vk vj? =vd
vsub.{b,h,w,d}      VSUB{B,H,W,V}    700c0000+{0,8000,10000,18000}  vk vj? =vd | cancels
vsadd.{b,h,w,d}     VSADD{B,H,W,V}   70460000+{0,8000,10000,18000}  vk vj? =vd
vssub.{b,h,w,d}     VSSUB{B,H,W,V}   70480000+{0,8000,10000,18000}  vk vj? =vd | cancels
vsadd.{b,h,w,d}u    VSADD{B,H,W,V}U  704a0000+{0,8000,10000,18000}  vk vj? =vd
vssub.{b,h,w,d}u    VSSUB{B,H,W,V}U  704c0000+{0,8000,10000,18000}  vk vj? =vd | cancels
vadda.{b,h,w,d}     -                705c0000+{0,8000,10000,18000}  vk vj =vd
vabsd.{b,h,w,d}     -                70600000+{0,8000,10000,18000}  vk vj =vd | cancels
vabsd.{b,h,w,d}u    -                70620000+{0,8000,10000,18000}  vk vj =vd | cancels
vavg.{b,h,w,d}      -                70640000+{0,8000,10000,18000}  vk vj =vd
vavg.{b,h,w,d}u     -                70660000+{0,8000,10000,18000}  vk vj =vd
vavgr.{b,h,w,d}     -                70680000+{0,8000,10000,18000}  vk vj =vd
vavgr.{b,h,w,d}u    -                706a0000+{0,8000,10000,18000}  vk vj =vd
vmax.{b,h,w,d}      -                70700000+{0,8000,10000,18000}  vk vj =vd
vmin.{b,h,w,d}      -                70720000+{0,8000,10000,18000}  vk vj =vd
vmax.{b,h,w,d}u     -                70740000+{0,8000,10000,18000}  vk vj =vd
vmin.{b,h,w,d}u     -                70760000+{0,8000,10000,18000}  vk vj =vd
vadd.q              VADDQ            712d0000                       vk vj? =vd
vsub.q              VSUBQ            712d8000                       vk vj? =vd | cancels
vsigncov.{b,h,w,d}  -                712e0000+{0,8000,10000,18000}  vk vj =vd
vaddi.{b,h,w,d}u    VADD{B,H,W,V}U   728a0000+{0,8000,10000,18000}  ui5 vj? =vd
vsubi.{b,h,w,d}u    VSUB{B,H,W,V}U   728c0000+{0,8000,10000,18000}  ui5 vj? =vd
vmaxi.{b,h,w,d}     -                72900000+{0,8000,10000,18000}  si5 vj =vd
vmini.{b,h,w,d}     -                72920000+{0,8000,10000,18000}  si5 vj =vd
vmaxi.{b,h,w,d}u    -                72940000+{0,8000,10000,18000}  ui5 vj =vd
vmini.{b,h,w,d}u    -                72960000+{0,8000,10000,18000}  ui5 vj =vd
vneg.{b,h,w,d}      VNEG{B,H,W,V}    729c3000+{0,400,800,c00}       vj =vd
vsat.{b,h,w,d}      -                73242000+{0,2000,6000,e000}    ui{3,4,5,6} vj =vd
vsat.{b,h,w,d}u     -                73282000+{0,2000,6000,e000}    ui{3,4,5,6} vj =vd

# Multiplication and division.
vmul.{b,h,w,d}                          VMUL{B,H,W,V}                  70840000+{0,8000,10000,18000}  vk vj? =vd
vmuh.{b,h,w,d}                          VMUH{B,H,W,V}                  70860000+{0,8000,10000,18000}  vk vj? =vd
vmuh.{b,h,w,d}u                         VMUH{B,H,W,V}U                 70880000+{0,8000,10000,18000}  vk vj? =vd
vmulwev.{h.b,w.h,d.w,q.d}               VMULWEV{HB,WH,VW,QV}           70900000+{0,8000,10000,18000}  vk vj? =vd
vmulwod.{h.b,w.h,d.w,q.d}               VMULWOD{HB,WH,VW,QV}           70920000+{0,8000,10000,18000}  vk vj? =vd
vmulwev.{h.b,w.h,d.w,q.d}u              VMULWEV{HB,WH,VW,QV}U          70980000+{0,8000,10000,18000}  vk vj? =vd
vmulwod.{h.b,w.h,d.w,q.d}u              VMULWOD{HB,WH,VW,QV}U          709a0000+{0,8000,10000,18000}  vk vj? =vd
vmulwev.{h.bu.b,w.hu.h,d.wu.w,q.du.d}   VMULWEV{HBUB,WHUH,VWUW,QVUV}   70a00000+{0,8000,10000,18000}  vk vj? =vd
vmulwod.{h.bu.b,w.hu.h,d.wu.w,q.du.d}   VMULWOD{HBUB,WHUH,VWUW,QVUV}   70a20000+{0,8000,10000,18000}  vk vj? =vd
vmadd.{b,h,w,d}                         VMADD{B,H,W,V}                 70a80000+{0,8000,10000,18000}  vk vj? +vd
vmsub.{b,h,w,d}                         VMSUB{B,H,W,V}                 70aa0000+{0,8000,10000,18000}  vk vj? +vd
vmaddwev.{h.b,w.h,d.w,q.d}              VMADDWEV{HB,WH,VW,QV}          70ac0000+{0,8000,10000,18000}  vk vj? +vd
vmaddwod.{h.b,w.h,d.w,q.d}              VMADDWOD{HB,WH,VW,QV}          70ae0000+{0,8000,10000,18000}  vk vj? +vd
vmaddwev.{h.b,w.h,d.w,q.d}u             VMADDWEV{HB,WH,VW,QV}U         70b40000+{0,8000,10000,18000}  vk vj? +vd
vmaddwod.{h.b,w.h,d.w,q.d}u             VMADDWOD{HB,WH,VW,QV}U         70b60000+{0,8000,10000,18000}  vk vj? +vd
vmaddwev.{h.bu.b,w.hu.h,d.wu.w,q.du.d}  VMADDWEV{HBUB,WHUH,VWUW,QVUV}  70bc0000+{0,8000,10000,18000}  vk vj? +vd
vmaddwod.{h.bu.b,w.hu.h,d.wu.w,q.du.d}  VMADDWOD{HBUB,WHUH,VWUW,QVUV}  70be0000+{0,8000,10000,18000}  vk vj? +vd
vdiv.{b,h,w,d}                          VDIV{B,H,W,V}                  70e00000+{0,8000,10000,18000}  vk vj? =vd
vmod.{b,h,w,d}                          VMOD{B,H,W,V}                  70e20000+{0,8000,10000,18000}  vk vj? =vd
vdiv.{b,h,w,d}u                         VDIV{B,H,W,V}U                 70e40000+{0,8000,10000,18000}  vk vj? =vd
vmod.{b,h,w,d}u                         VMOD{B,H,W,V}U                 70e60000+{0,8000,10000,18000}  vk vj? =vd

# Widening.
vaddwev.{h.b,w.h,d.w,q.d}              VADDWEV{HB,WH,VW,QV}   701e0000+{0,8000,10000,18000}  vk vj? =vd
vsubwev.{h.b,w.h,d.w,q.d}              VSUBWEV{HB,WH,VW,QV}   70200000+{0,8000,10000,18000}  vk vj? =vd | cancels
vaddwod.{h.b,w.h,d.w,q.d}              VADDWOD{HB,WH,VW,QV}   70220000+{0,8000,10000,18000}  vk vj? =vd
vsubwod.{h.b,w.h,d.w,q.d}              VSUBWOD{HB,WH,VW,QV}   70240000+{0,8000,10000,18000}  vk vj? =vd | cancels
vaddwev.{h.b,w.h,d.w,q.d}u             VADDWEV{HB,WH,VW,QV}U  702e0000+{0,8000,10000,18000}  vk vj? =vd
vsubwev.{h.b,w.h,d.w,q.d}u             VSUBWEV{HB,WH,VW,QV}U  70300000+{0,8000,10000,18000}  vk vj? =vd | cancels
vaddwod.{h.b,w.h,d.w,q.d}u             VADDWOD{HB,WH,VW,QV}U  70320000+{0,8000,10000,18000}  vk vj? =vd
vsubwod.{h.b,w.h,d.w,q.d}u             VSUBWOD{HB,WH,VW,QV}U  70340000+{0,8000,10000,18000}  vk vj? =vd | cancels
vaddwev.{h.bu.b,w.hu.h,d.wu.w,q.du.d}  -                      703e0000+{0,8000,10000,18000}  vk vj =vd
vaddwod.{h.bu.b,w.hu.h,d.wu.w,q.du.d}  -                      70400000+{0,8000,10000,18000}  vk vj =vd
vhaddw.{h.b,w.h,d.w,q.d}               -                      70540000+{0,8000,10000,18000}  vk vj =vd
vhsubw.{h.b,w.h,d.w,q.d}               -                      70560000+{0,8000,10000,18000}  vk vj =vd
vhaddw.{hu.b,wu.h,du.w,qu.d}u          -                      70580000+{0,8000,10000,18000}  vk vj =vd
vhsubw.{hu.b,wu.h,du.w,qu.d}u          -                      705a0000+{0,8000,10000,18000}  vk vj =vd
vexth.{h.b,w.h,d.w,q.d}                -                      729ee000+{0,400,800,c00}       vj =vd
vexth.{hu.b,wu.h,du.w,qu.d}u           -                      729ef000+{0,400,800,c00}       vj =vd
vsllwil.{h.b,w.h,d.w}                  -                      73082000+{0,2000,6000}         ui{3,4,5} vj =vd
vextl.q.d                              -                      73090000                       vj =vd
vsllwil.{hu.b,wu.h,du.w}u              -                      730c2000+{0,2000,6000}         ui{3,4,5} vj =vd
vextl.qu.du                            -                      730d0000                       vj =vd

# Integer comparisons.
vseq.{b,h,w,d}        VSEQ{B,H,W,V}       70000000+{0,8000,10000,18000}  vk vj =vd | cancels
vsle.{b,h,w,d}        -                   70020000+{0,8000,10000,18000}  vk vj =vd | cancels
vsle.{b,h,w,d}u       -                   70040000+{0,8000,10000,18000}  vk vj =vd | cancels
vslt.{b,h,w,d}        VSLT{B,H,W,V}       70060000+{0,8000,10000,18000}  vk vj =vd | cancels
vslt.{b,h,w,d}u       VSLT{B,H,W,V}U      70080000+{0,8000,10000,18000}  vk vj =vd | cancels
vseqi.{b,h,w,d}       VSEQ{B,H,W,V}       72800000+{0,8000,10000,18000}  si5 vj =vd
vslei.{b,h,w,d}       -                   72820000+{0,8000,10000,18000}  si5 vj =vd
vslei.{b,h,w,d}u      -                   72840000+{0,8000,10000,18000}  ui5 vj =vd
vslti.{b,h,w,d}       VSLT{B,H,W,V}       72860000+{0,8000,10000,18000}  si5 vj =vd
vslti.{b,h,w,d}u      VSLT{B,H,W,V}U      72880000+{0,8000,10000,18000}  ui5 vj =vd
vseteqz.v             VSETEQV             729c9800                       vj =cd
vsetnez.v             VSETNEV             729c9c00                       vj =cd
vsetanyeqz.{b,h,w,d}  VSETANYEQ{B,H,W,V}  729ca000+{0,400,800,c00}       vj =cd
vsetallnez.{b,h,w,d}  VSETALLNE{B,H,W,V}  729cb000+{0,400,800,c00}       vj =cd

# Logic and bits.
vbitclr.{b,h,w,d}   VBITCLR{B,H,W,V}  710c0000+{0,8000,10000,18000}  vk vj? =vd
vbitset.{b,h,w,d}   VBITSET{B,H,W,V}  710e0000+{0,8000,10000,18000}  vk vj? =vd
vbitrev.{b,h,w,d}   VBITREV{B,H,W,V}  71100000+{0,8000,10000,18000}  vk vj? =vd
vand.v              VANDV             71260000                       vk vj? =vd
vor.v               VORV              71268000                       vk vj? =vd
vxor.v              VXORV             71270000                       vk vj? =vd | cancels
vnor.v              VNORV             71278000                       vk vj? =vd
vandn.v             VANDNV            71280000                       vk vj? =vd | cancels
vorn.v              VORNV             71288000                       vk vj? =vd | cancels
vfrstp.{b,h}        -                 712b0000+{0,8000}              vk vj ~vd
vfrstpi.{b,h}       -                 729a0000+{0,8000}              ui5 vj ~vd
vclo.{b,h,w,d}      -                 729c0000+{0,400,800,c00}       vj =vd
vclz.{b,h,w,d}      -                 729c1000+{0,400,800,c00}       vj =vd
vpcnt.{b,h,w,d}     VPCNT{B,H,W,V}    729c2000+{0,400,800,c00}       vj =vd
vmskltz.{b,h,w,d}   -                 729c4000+{0,400,800,c00}       vj =vd
vmskgez.b           -                 729c5000                       vj =vd
vmsknz.b            -                 729c6000                       vj =vd
vbitclri.{b,h,w,d}  VBITCLR{B,H,W,V}  73102000+{0,2000,6000,e000}    ui{3,4,5,6} vj? =vd
vbitseti.{b,h,w,d}  VBITSET{B,H,W,V}  73142000+{0,2000,6000,e000}    ui{3,4,5,6} vj? =vd
vbitrevi.{b,h,w,d}  VBITREV{B,H,W,V}  73182000+{0,2000,6000,e000}    ui{3,4,5,6} vj? =vd
vbitseli.b          -                 73c40000                       ui8 vj +vd
vandi.b             VANDB             73d00000                       ui8 vj? =vd
vori.b              VORB              73d40000                       ui8 vj? =vd
vxori.b             VXORB             73d80000                       ui8 vj? =vd
vnori.b             VNORB             73dc0000                       ui8 vj? =vd
vldi                -                 73e00000                       si13 =vd

# Shifts.
vsll.{b,h,w,d}    VSLL{B,H,W,V}   70e80000+{0,8000,10000,18000}  vk vj? =vd
vsrl.{b,h,w,d}    VSRL{B,H,W,V}   70ea0000+{0,8000,10000,18000}  vk vj? =vd
vsra.{b,h,w,d}    VSRA{B,H,W,V}   70ec0000+{0,8000,10000,18000}  vk vj? =vd
vrotr.{b,h,w,d}   VROTR{B,H,W,V}  70ee0000+{0,8000,10000,18000}  vk vj? =vd
vsrlr.{b,h,w,d}   -               70f00000+{0,8000,10000,18000}  vk vj =vd
vsrar.{b,h,w,d}   -               70f20000+{0,8000,10000,18000}  vk vj =vd
vbsll.v           -               728e0000                       ui5 vj =vd
vbsrl.v           -               728e8000                       ui5 vj =vd
vrotri.{b,h,w,d}  VROTR{B,H,W,V}  72a02000+{0,2000,6000,e000}    ui{3,4,5,6} vj? =vd
vsrlri.{b,h,w,d}  -               72a42000+{0,2000,6000,e000}    ui{3,4,5,6} vj =vd
vsrari.{b,h,w,d}  -               72a82000+{0,2000,6000,e000}    ui{3,4,5,6} vj =vd
vslli.{b,h,w,d}   VSLL{B,H,W,V}   732c2000+{0,2000,6000,e000}    ui{3,4,5,6} vj? =vd
vsrli.{b,h,w,d}   VSRL{B,H,W,V}   73302000+{0,2000,6000,e000}    ui{3,4,5,6} vj? =vd
vsrai.{b,h,w,d}   VSRA{B,H,W,V}   73342000+{0,2000,6000,e000}    ui{3,4,5,6} vj? =vd

# Narrowing shifts.
vsrln.{b.h,h.w,w.d}             -  70f48000+{0,8000,10000}       vk vj =vd
vsran.{b.h,h.w,w.d}             -  70f68000+{0,8000,10000}       vk vj =vd
vsrlrn.{b.h,h.w,w.d}            -  70f88000+{0,8000,10000}       vk vj =vd
vsrarn.{b.h,h.w,w.d}            -  70fa8000+{0,8000,10000}       vk vj =vd
vssrln.{b.h,h.w,w.d}            -  70fc8000+{0,8000,10000}       vk vj =vd
vssran.{b.h,h.w,w.d}            -  70fe8000+{0,8000,10000}       vk vj =vd
vssrlrn.{b.h,h.w,w.d}           -  71008000+{0,8000,10000}       vk vj =vd
vssrarn.{b.h,h.w,w.d}           -  71028000+{0,8000,10000}       vk vj =vd
vssrln.{bu.h,hu.w,wu.d}         -  71048000+{0,8000,10000}       vk vj =vd
vssran.{bu.h,hu.w,wu.d}         -  71068000+{0,8000,10000}       vk vj =vd
vssrlrn.{bu.h,hu.w,wu.d}        -  71088000+{0,8000,10000}       vk vj =vd
vssrarn.{bu.h,hu.w,wu.d}        -  710a8000+{0,8000,10000}       vk vj =vd
vsrlni.{b.h,h.w,w.d,d.q}        -  73404000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vsrlrni.{b.h,h.w,w.d,d.q}       -  73444000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vssrlni.{b.h,h.w,w.d,d.q}       -  73484000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vssrlni.{bu.h,hu.w,wu.d,du.q}   -  734c4000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vssrlrni.{b.h,h.w,w.d,d.q}      -  73504000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vssrlrni.{bu.h,hu.w,wu.d,du.q}  -  73544000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vsrani.{b.h,h.w,w.d,d.q}        -  73584000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vsrarni.{b.h,h.w,w.d,d.q}       -  735c4000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vssrani.{b.h,h.w,w.d,d.q}       -  73604000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vssrani.{bu.h,hu.w,wu.d,du.q}   -  73644000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vssrarni.{b.h,h.w,w.d,d.q}      -  73684000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd
vssrarni.{bu.h,hu.w,wu.d,du.q}  -  736c4000+{0,4000,c000,1c000}  ui{4,5,6,7} vj +vd

# Permutations.
vpackev.{b,h,w,d}   -                  71160000+{0,8000,10000,18000}   vk vj =vd
vpackod.{b,h,w,d}   -                  71180000+{0,8000,10000,18000}   vk vj =vd
vilvl.{b,h,w,d}     VILVL{B,H,W,V}     711a0000+{0,8000,10000,18000}   vk vj? =vd
vilvh.{b,h,w,d}     VILVH{B,H,W,V}     711c0000+{0,8000,10000,18000}   vk vj? =vd
vpickev.{b,h,w,d}   -                  711e0000+{0,8000,10000,18000}   vk vj =vd
vpickod.{b,h,w,d}   -                  71200000+{0,8000,10000,18000}   vk vj =vd
vreplve.{b,h,w,d}   -                  71220000+{0,8000,10000,18000}   rk vj =vd
vshuf.{h,w,d}       VSHUF{H,W,V}       717a8000+{0,8000,10000}         vk vj? +vd | selects
vextrins.{d,w,h,b}  VEXTRINS{V,W,H,B}  73800000+{0,40000,80000,c0000}  ui8 vj? ~vd
vshuf4i.{b,h,w}     VSHUF4I{B,H,W}     73900000+{0,40000,80000}        ui8 vj? =vd
vshuf4i.d           VSHUF4IV           739c0000                        ui4 vj? +vd | short
vshuf4i.d           -                  739c0000                        ui8 vj +vd
vpermi.w            VPERMIW            73e40000                        ui8 vj? +vd

# Floating point.
vfadd.{s,d}           VADD{F,D}       71308000+{0,8000}  vk vj? =vd
vfsub.{s,d}           VSUB{F,D}       71328000+{0,8000}  vk vj? =vd
vfmul.{s,d}           VMUL{F,D}       71388000+{0,8000}  vk vj? =vd
vfdiv.{s,d}           VDIV{F,D}       713a8000+{0,8000}  vk vj? =vd
vfmax.{s,d}           -               713c8000+{0,8000}  vk vj =vd
vfmin.{s,d}           -               713e8000+{0,8000}  vk vj =vd
vfmaxa.{s,d}          -               71408000+{0,8000}  vk vj =vd
vfmina.{s,d}          -               71428000+{0,8000}  vk vj =vd
vfcvt.{h.s,s.d}       -               71460000+{0,8000}  vk vj =vd
vffint.s.l            -               71480000           vk vj =vd
vftint.w.d            -               71498000           vk vj =vd
vftintrm.w.d          -               714a0000           vk vj =vd
vftintrp.w.d          -               714a8000           vk vj =vd
vftintrz.w.d          -               714b0000           vk vj =vd
vftintrne.w.d         -               714b8000           vk vj =vd
vflogb.{s,d}          -               729cc400+{0,400}   vj =vd
vfclass.{s,d}         VFCLASS{F,D}    729cd400+{0,400}   vj =vd
vfsqrt.{s,d}          VFSQRT{F,D}     729ce400+{0,400}   vj =vd
vfrecip.{s,d}         VFRECIP{F,D}    729cf400+{0,400}   vj =vd
vfrsqrt.{s,d}         VFRSQRT{F,D}    729d0400+{0,400}   vj =vd
vfrecipe.{s,d}        -               729d1400+{0,400}   vj =vd | cpu=frecipe
vfrsqrte.{s,d}        -               729d2400+{0,400}   vj =vd | cpu=frecipe
vfrint.{s,d}          VFRINT{F,D}     729d3400+{0,400}   vj =vd
vfrintrm.{s,d}        VFRINTRM{F,D}   729d4400+{0,400}   vj =vd
vfrintrp.{s,d}        VFRINTRP{F,D}   729d5400+{0,400}   vj =vd
vfrintrz.{s,d}        VFRINTRZ{F,D}   729d6400+{0,400}   vj =vd
vfrintrne.{s,d}       VFRINTRNE{F,D}  729d7400+{0,400}   vj =vd
vfcvtl.{s.h,d.s}      -               729de800+{0,800}   vj =vd
vfcvth.{s.h,d.s}      -               729dec00+{0,800}   vj =vd
vffint.{s.w,d.l}      -               729e0000+{0,800}   vj =vd
vffint.{s.w,d.l}u     -               729e0400+{0,800}   vj =vd
vffintl.d.w           -               729e1000           vj =vd
vffinth.d.w           -               729e1400           vj =vd
vftint.{w.s,l.d}      -               729e3000+{0,400}   vj =vd
vftintrm.{w.s,l.d}    -               729e3800+{0,400}   vj =vd
vftintrp.{w.s,l.d}    -               729e4000+{0,400}   vj =vd
vftintrz.{w.s,l.d}    -               729e4800+{0,400}   vj =vd
vftintrne.{w.s,l.d}   -               729e5000+{0,400}   vj =vd
vftint.{wu.s,lu.d}    -               729e5800+{0,400}   vj =vd
vftintrz.{wu.s,lu.d}  -               729e7000+{0,400}   vj =vd
vftintl.l.s           -               729e8000           vj =vd
vftinth.l.s           -               729e8400           vj =vd
vftintrml.l.s         -               729e8800           vj =vd
vftintrmh.l.s         -               729e8c00           vj =vd
vftintrpl.l.s         -               729e9000           vj =vd
vftintrph.l.s         -               729e9400           vj =vd
vftintrzl.l.s         -               729e9800           vj =vd
vftintrzh.l.s         -               729e9c00           vj =vd
vftintrnel.l.s        -               729ea000           vj =vd
vftintrneh.l.s        -               729ea400           vj =vd
"""

_COMPARING_TWINS = """
vfcmp.[c,s]{af,lt,eq,le}.s  -  0c500000+[0,8000]+{0,10000,20000,30000}  vk vj =vd
vfcmp.[c,s]{af,lt,eq,le}.d  -  0c600000+[0,8000]+{0,10000,20000,30000}  vk vj =vd
vfcmp.[c,s]u{n,lt,eq,le}.s  -  0c540000+[0,8000]+{0,10000,20000,30000}  vk vj =vd
vfcmp.[c,s]u{n,lt,eq,le}.d  -  0c640000+[0,8000]+{0,10000,20000,30000}  vk vj =vd
vfcmp.[c,s]{ne,or,une}.s    -  0c580000+[0,8000]+{0,20000,40000}        vk vj =vd
vfcmp.[c,s]{ne,or,une}.d    -  0c680000+[0,8000]+{0,20000,40000}        vk vj =vd
"""

_FUSED_TWINS = """
vfm[add,sub].{s,d}   -  09100000+[0,400000]+{0,100000}  va vk vj =vd
vfnm[add,sub].{s,d}  -  09900000+[0,400000]+{0,100000}  va vk vj =vd
"""

_SELECTING_TWINS = """
vbitsel.v  -       0d100000  va vk vj =vd
vshuf.b    VSHUFB  0d500000  va vk vj =vd | selects
"""

#: Each group of twins, and what LASX adds to its bits.
_TWIN_GROUPS = {_TWINS: "4000000", _COMPARING_TWINS: "400000", _FUSED_TWINS: "1000000", _SELECTING_TWINS: "100000"}


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line and line[0] != "#"]


def _needing(feature: str, line: str) -> str:
    """A row that names a feature of its own keeps it: every CPU with that has both vector units."""
    return line if "cpu=" in line else f"{line} {'' if '|' in line else '| '}cpu={feature}"


def _widened(line: str, extra_bits: str) -> str:
    name, mnemonics, bits, rest = line.split(None, 3)
    return f"x{name} {'-' if mnemonics == '-' else 'X' + mnemonics} {bits}+{extra_bits} {rest.replace('v', 'x')}"


def vector_rows() -> Iterator[str]:
    yield from (_needing("lsx", line) for line in _lines(_LSX_ONLY))
    yield from (_needing("lasx", line) for line in _lines(_LASX_ONLY))
    for text, extra_bits in _TWIN_GROUPS.items():
        for line in _lines(text):
            yield _needing("lsx", line)
            yield _needing("lasx", _widened(line, extra_bits))
