"""ppc64's instruction rows, in the format that `gotool.isa.row` describes and with the fields of `fields.py`.

One trait is ppc64's own: `misread` marks a form that Go encodes as something other than what it says.
"""
