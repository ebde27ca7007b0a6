"""Small modules and plugin files for the tests of the framework and the command line."""

from textwrap import dedent

READ = "@llvm.genx.rdregioni.v4i32.v8i32.i16"
DECLARE_READ = f"declare <4 x i32> {READ}(<8 x i32>, i32, i32, i32, i16, i32)\n"

DEAD_ADD = """\
define i32 @f(i32 %x) {
  %dead = add i32 %x, 1
  %live = mul i32 %x, %x
  ret i32 %live
}
"""


def read(name, offset=0, width=4, vector="%v"):
    """A line that reads four lanes of an <8 x i32>. Past offset 16 it is out of bounds."""
    operands = f"<8 x i32> {vector}, i32 0, i32 {width}, i32 1, i16 {offset}, i32 undef"
    return f"  %{name} = call <4 x i32> {READ}({operands})"


def with_lines(*lines, name="f", attributes=""):
    """A module whose function holds these lines, the first on line 2."""
    body = "\n".join(lines)
    return (
        f"define void @{name}(<8 x i32> %v) {attributes}{{\n{body}\n  ret void\n}}\n{DECLARE_READ}"
    )


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def write_plugin(path, source):
    """The source starts on line 2."""
    return write(path, "import genxpy\n" + dedent(source).lstrip("\n"))
