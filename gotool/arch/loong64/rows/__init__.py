"""loong64's instruction rows, in the format that `gotool.isa.row` describes and with the fields of `fields.py`.

One trait is loong64's own: `short` marks a special case that Go has a form of its own for. Another row gives all
of its operands.
"""
