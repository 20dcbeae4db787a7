"""Runs loong64 code, which unicorn lacks, by translating it to arm64.

`cpu` is the way in. `translator` lays out the host code and its branches. Each instruction becomes a fragment
of its own (`fragments`, kept between runs by `store`), by the rules in `integer`, `access`, `floating`, `vector` and
`shuffle`. What has no rule traps to `interpreter`, which computes it in Python or refuses it. `kept` carries a
whole program's host code over to its next run.
"""
