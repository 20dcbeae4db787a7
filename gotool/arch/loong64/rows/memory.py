"""Loads, stores, atomic operations and barriers."""

ROWS = """
# Loads and stores.
ld.{b,h,w,d}         MOV{B,H,W,V}            28000000+{0,400000,800000,c00000}        mem12 =rd | load={1,2,4,8}
ld.{b,h,w}u          MOV{B,H,W}U             2a000000+{0,400000,800000}               mem12 =rd | load={1,2,4}
st.{b,h,w}           MOV{B,H,W},MOV{B,H,W}U  29000000+{0,400000,800000}               rd0 mem12 | store={1,2,4}
st.d                 MOVV                    29c00000                                 rd0 mem12 | store=8
ldx.{b,h,w,d}        MOV{B,H,W,V}            38000000+{0,40000,80000,c0000}           (rj)(rk) =rd | load={1,2,4,8}
ldx.{b,h,w}u         MOV{B,H,W}U             38200000+{0,40000,80000}                 (rj)(rk) =rd | load={1,2,4}
stx.{b,h,w,d}        MOV{B,H,W,V}            38100000+{0,40000,80000,c0000}           rd0 (rj)(rk) | store={1,2,4,8}
ldptr.{w,d}          MOV{W,V}P               24000000+{0,2000000}                     mem14x4 =rd | load={4,8}
stptr.{w,d}          MOV{W,V}P               25000000+{0,2000000}                     rd0 mem14x4 | store={4,8}
ld[gt,le].{b,h,w,d}  -                       38780000+[0,20000]+{0,8000,10000,18000}  (rj) rk =rd | load={1,2,4,8}
st[gt,le].{b,h,w,d}  -                       387c0000+[0,20000]+{0,8000,10000,18000}  rd rk (rj) | store={1,2,4,8}
preld                PRELD                   2ac00000                                 mem12 hint
preldx               -                       382c0000                                 (rj)(rk) hint

# Atomic operations and barriers.
ll.{w,d}            LL{,V},LL{W,V}    20000000+{0,2000000}         mem14x4 =rd | load={4,8}
sc.{w,d}            SC{,V},SC{W,V}    21000000+{0,2000000}         +rd0 mem14x4 | store={4,8}
sc.q                SCQ               38570000                     +rd0 rk (rj) | store=16 cpu=scq
llacq.{w,d}         LLACQ{W,V}        38578000+{0,800}             (rj) =rd | load={4,8} cpu=llacq
screl.{w,d}         SCREL{W,V}        38578400+{0,800}             +rd0 (rj) | store={4,8} cpu=llacq
amcas[,_db].{b,h}   AMCAS[,DB]{B,H}   38580000+[0,20000]+{0,8000}  rk0 (rj) +rd | load={1,2} store={1,2} cpu=lamcas
amcas[,_db].{w,d}   AMCAS[,DB]{W,V}   38590000+[0,20000]+{0,8000}  rk0 (rj) +rd | load={4,8} store={4,8} cpu=lamcas
amswap[,_db].{b,h}  AMSWAP[,DB]{B,H}  385c0000+[0,20000]+{0,8000}  rk0 (rj) =rd | load={1,2} store={1,2} cpu=lam_bh
amadd[,_db].{b,h}   -                 385d0000+[0,20000]+{0,8000}  rk (rj) =rd | load={1,2} store={1,2} cpu=lam_bh
amswap[,_db].{w,d}  AMSWAP[,DB]{W,V}  38600000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
amadd[,_db].{w,d}   AMADD[,DB]{W,V}   38610000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
amand[,_db].{w,d}   AMAND[,DB]{W,V}   38620000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
amor[,_db].{w,d}    AMOR[,DB]{W,V}    38630000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
amxor[,_db].{w,d}   AMXOR[,DB]{W,V}   38640000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
ammax[,_db].{w,d}   AMMAX[,DB]{W,V}   38650000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
ammin[,_db].{w,d}   AMMIN[,DB]{W,V}   38660000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
ammax[,_db].{w,d}u  AMMAX[,DB]{W,V}U  38670000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
ammin[,_db].{w,d}u  AMMIN[,DB]{W,V}U  38680000+[0,90000]+{0,8000}  rk0 (rj) =rd | load={4,8} store={4,8}
{d,i}bar            {DBAR,-}          38720000+{0,8000}            code
"""
