"""The quick reader: it splits lines that are laid out as LLVM prints them, without tokens.

It accepts nothing that the general reader refuses, and gives that one each line of no common form.
Its errors are never shown: on any, the general reader reads the file again. So it may guess that a
line is a whole statement.
"""
