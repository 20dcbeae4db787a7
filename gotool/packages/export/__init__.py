"""Export data: what importers need to know of a package, as plain data from which each object decodes on its own.

A package is `(name, imports, {object name: record}, other names)`. There is a record for each exported object, and for
each type that those lead to. The other names, joined by spaces, serve only to tell "not exported" from "undefined".

A record is marshalled, and is one of:

    (CONST, type, value)
    (VAR, type)
    (FUNC, type parameters, signature)
    (ALIAS, type parameters, type, [])
    (NAMED, type parameters, type, [(name, pointer receiver, receiver name, type parameters, signature), ...])

A type is an index into `BASICS`, the name of a type of the same package, or a tuple that starts with one of the tags
below. Type parameters are `[(name, constraint), ...]`, and a type refers to one by its index in the list in force. In a
method, that list has the parameters of the receiver and then the method's own.
"""

CONST, VAR, FUNC, ALIAS, NAMED = range(5)
FOREIGN, INSTANCE, TYPE_PARAM, POINTER, SLICE, ARRAY, MAP, CHAN, STRUCT, SIGNATURE, INTERFACE, UNION = range(12)

#: The newest format in which equal values always give equal bytes. Every Python 3 reads it.
MARSHAL_VERSION = 2

#: What taking apart data of another shape raises. `marshal` runs out of memory on a length that makes no sense.
MALFORMED = (ArithmeticError, AttributeError, EOFError, LookupError, MemoryError, TypeError, ValueError)
