"""An agent's words as HTML: paragraphs, lists, code and maths, and never a link."""

from collections.abc import Callable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.texmath import texmath_plugin

_MARKDOWN = (
    MarkdownIt("zero", {"breaks": True})
    .enable(["backticks", "fence", "newline", "list", "emphasis"])
    .use(dollarmath_plugin, allow_labels=False, allow_space=False, double_inline=True)
    .use(texmath_plugin, delimiters="brackets")
)


def _formula(opening: str, closing: str) -> Callable[..., str]:
    def rule(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
        return str(env["latex"](f"{opening}{tokens[at].content}{closing}"))

    return rule


def _as_typed(self: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    return tokens[at].markup


for _name in ("math_inline", "math_single"):
    _MARKDOWN.add_render_rule(_name, _formula(r"\(", r"\)"))
for _name in ("math_inline_double", "math_block", "math_block_eqno"):
    _MARKDOWN.add_render_rule(_name, _formula(r"\[", r"\]"))
# `2*n*m` is a product here, and must not lose its stars.
for _name in ("em_open", "em_close"):
    _MARKDOWN.add_render_rule(_name, _as_typed)


def prose_html(text: str, latex: Callable[[str], str]) -> str:
    return str(_MARKDOWN.render(text, {"latex": latex}))
