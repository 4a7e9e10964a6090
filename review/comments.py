"""Comments and docstrings as HTML: Markdown with no HTML or image of its own."""

from collections.abc import Callable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

from trellis_web.errors import Refusal

LONGEST_COMMENT = 20_000

_MARKDOWN = (
    MarkdownIt("js-default", {"breaks": True})
    .disable(["image", "heading", "lheading"])
    .use(
        dollarmath_plugin,
        allow_labels=False,
        allow_digits=False,
        allow_space=False,
        double_inline=True,
    )
    .use(texmath_plugin, delimiters="brackets")
)

_DOCSTRINGS = MarkdownIt("js-default").disable(["image", "heading", "lheading"])


def _formula(opening: str, closing: str) -> Callable[..., str]:
    def rule(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
        return str(env["latex"](f"{opening}{tokens[at].content}{closing}"))

    return rule


for _name in ("math_inline", "math_single"):
    _MARKDOWN.add_render_rule(_name, _formula(r"\(", r"\)"))
for _name in ("math_inline_double", "math_block", "math_block_eqno"):
    _MARKDOWN.add_render_rule(_name, _formula(r"\[", r"\]"))


def tidy_comment(text: str) -> str:
    text = text.replace("\r\n", "\n").replace("\0", "").strip()
    if len(text) > LONGEST_COMMENT:
        raise Refusal(f"A comment may have at most {LONGEST_COMMENT:,} characters.")
    return text


def comment_html(text: str, latex: Callable[[str], str]) -> str:
    """`latex` sets a formula, so that the paper's macros and `\\noderef` work in a comment too."""
    return str(_MARKDOWN.render(text, {"latex": latex}))


def docstring_html(text: str) -> str:
    return str(_DOCSTRINGS.render(text))
