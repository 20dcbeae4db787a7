"""Go assembly: the preprocessor, the parser, and the forms in which the result is written."""
