"""Go's types, the objects that have them, and the spec's relations between them. Nothing here knows about syntax."""
