"""Turn a formula that is written as Python into TeX, so that a lesson needs only the first."""

import ast
import re

GREEK = {
    *("alpha", "beta", "gamma", "delta", "epsilon", "eta", "theta"),
    *("mu", "pi", "rho", "sigma", "tau", "phi", "omega"),
}
BIG = {"sum": r"\sum", "prod": r"\prod"}
RELATION, SUM, PRODUCT, FRACTION, POWER, ATOM = range(6)
"""How tightly a piece holds together. A looser one needs brackets inside a tighter one."""
OPERATORS: dict[type[ast.AST], tuple[str, int]] = {
    ast.BitOr: (r"\mid", RELATION),
    ast.Add: ("+", SUM),
    ast.Sub: ("-", SUM),
    ast.Mult: (r"\cdot", PRODUCT),
    ast.MatMult: (r"\mathbin{@}", PRODUCT),
    ast.Mod: (r"\bmod", PRODUCT),
}
RELATIONS: dict[type[ast.AST], str] = {
    ast.Eq: "=",
    ast.NotEq: r"\ne",
    ast.Lt: "<",
    ast.LtE: r"\le",
    ast.Gt: ">",
    ast.GtE: r"\ge",
    ast.In: r"\in",
    ast.NotIn: r"\notin",
}


def tex(formula: str) -> str:
    """Raises SyntaxError for what is not a formula."""
    python = re.sub(r"(?<![=<>!])=(?!=)", "==", formula)
    return _tex(ast.parse(f"({python})", mode="eval").body)


def _tex(node: ast.expr, within: int = RELATION) -> str:
    text, tightness = _piece(node)
    return _bracketed(text) if tightness < within else text


def _bracketed(text: str) -> str:
    is_tall = re.search(r"\\(frac|sum|prod|begin|operatorname)", text)
    return rf"\left({text}\right)" if is_tall else f"({text})"


def _piece(node: ast.expr) -> tuple[str, int]:
    match node:
        case ast.Name(name):
            return _name(name), ATOM
        case ast.Constant(str(words)):
            return _words(f'"{words}"', "texttt"), ATOM
        case ast.Constant(value):
            return r"\dots" if value is ... else ast.unparse(node), ATOM
        case ast.Attribute(inner, "T"):
            return rf"{_tex(inner, ATOM)}^\top", POWER
        case ast.Subscript(inner, index):
            return f"{{{_tex(inner, ATOM)}}}_{{{_tex(index)}}}", ATOM
        case ast.Slice(lower, upper, None):
            return ":".join(_tex(end) if end else "" for end in (lower, upper)), RELATION
        case ast.Tuple(items):
            return ", ".join(map(_tex, items)), RELATION
        case ast.List(items):
            return rf"\left[{', '.join(map(_tex, items))}\right]", ATOM
        case ast.UnaryOp(ast.USub(), inner):
            return f"-{_tex(inner, PRODUCT)}", PRODUCT
        case ast.BinOp(left, ast.Div(), right):
            return rf"\frac{{{_tex(left)}}}{{{_tex(right)}}}", FRACTION
        case ast.BinOp(left, ast.FloorDiv(), right):
            return rf"\lfloor {_slashed(left, right)} \rfloor", ATOM
        case ast.BinOp(left, ast.Pow(), right):
            base = _tex(left, ATOM)
            match right:
                case ast.BinOp(top, ast.Div(), bottom):  # stacked, it would be too small to read
                    return f"{base}^{{{_slashed(top, bottom)}}}", POWER
            return f"{base}^{{{_tex(right)}}}", POWER
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            sign, level = OPERATORS[type(operator)]
            after = _tex(right, level + (level != RELATION))
            return f"{_before(left, level)} {sign} {after}", level
        case ast.Compare(left, relations, others) if {*map(type, relations)} <= RELATIONS.keys():
            rest = (f" {RELATIONS[type(x)]} {_tex(y)}" for x, y in zip(relations, others))
            return _tex(left) + "".join(rest), RELATION
        case ast.BoolOp(operator, values):
            word = "and" if isinstance(operator, ast.And) else "or"
            return rf" \text{{ {word} }} ".join(map(_tex, values)), RELATION
        case ast.IfExp(ast.Compare() as test, ast.Compare(left, [ast.Eq()], [body]), otherwise):
            return f"{_tex(left)} = {_tex(ast.IfExp(test, body, otherwise))}", RELATION
        case ast.IfExp(test, body, otherwise):
            first = rf"{_tex(body)} & \text{{if }} {_tex(test)}"
            second = rf"{_tex(otherwise)} & \text{{otherwise}}"
            return rf"\begin{{cases}} {first} \\ {second} \end{{cases}}", FRACTION
        case ast.Call(ast.Name(name), [ast.GeneratorExp(term, loops)]):
            sign = BIG.get(name) or rf"\operatorname*{{{_words(name, 'mathrm')}}}"
            signs = " ".join(sign + _limits(loop) for loop in loops)
            if name in BIG:
                return f"{signs} {_tex(term, PRODUCT)}", FRACTION
            return signs + _bracketed(_tex(term)), POWER
        case ast.Call(ast.Name("d"), [inner]):
            return rf"\partial\,{_tex(inner, ATOM)}", POWER
        case ast.Call(ast.Name("sqrt"), [inner]):
            return rf"\sqrt{{{_tex(inner)}}}", ATOM
        case ast.Call(ast.Name("abs"), [inner]):
            return rf"\left\lvert {_tex(inner)} \right\rvert", ATOM
        case ast.Call(function, arguments, []):
            return _tex(function, ATOM) + _bracketed(", ".join(map(_tex, arguments))), ATOM
    raise SyntaxError(f"{ast.unparse(node)} cannot be typeset")


def _slashed(top: ast.expr, bottom: ast.expr) -> str:
    return f"{_before(top, PRODUCT)} / {_tex(bottom, POWER)}"


def _before(node: ast.expr, within: int) -> str:
    """The left side of an operator."""
    return _tex(node, ATOM if _is_open(node) else within)


def _is_open(node: ast.expr) -> bool:
    """Whether it ends in a big sum or in cases, which would seem to take in what follows."""
    match node:
        case ast.BinOp(_, operator, last) if type(operator) in OPERATORS:
            return _is_open(last)
        case ast.UnaryOp(_, last):
            return _is_open(last)
        case ast.Call(ast.Name(name), [ast.GeneratorExp()]):
            return name in BIG
    return isinstance(node, ast.IfExp)


def _limits(loop: ast.comprehension) -> str:
    name, tests = _tex(loop.target), "".join(rf",\ {_tex(test)}" for test in loop.ifs)
    match loop.iter:
        case ast.Call(ast.Name("range"), [*start, stop]) if len(start) < 2:
            first = _tex(start[0]) if start else "0"
            match stop:
                case ast.BinOp(last, ast.Add(), ast.Constant(1)):
                    return f"_{{{name} = {first}{tests}}}^{{{_tex(last)}}}"
                case ast.BinOp(last, ast.Sub(), ast.Constant(int(less))):
                    return f"_{{{name} = {first}{tests}}}^{{{_tex(last)} - {less + 1}}}"
            return f"_{{{name} = {first}{tests}}}^{{{_tex(stop)} - 1}}"
    return rf"_{{{name} \in {_tex(loop.iter)}{tests}}}"


def _name(name: str) -> str:
    if name == "inf":
        return r"\infty"
    if marked := re.fullmatch(r"(\w+)_hat", name):
        return rf"\hat{{{_name(marked[1])}}}"
    if numbered := re.fullmatch(r"([a-zA-Z]+?)_?(\d+)", name):
        return f"{{{_name(numbered[1])}_{{{numbered[2]}}}}}"
    if "_" in name:  # with a space, tanh_gelu(x) would read as the tanh of gelu(x)
        return r"\mathrm{" + name.replace("_", r"\_") + "}"
    return f"{{\\{name}}}" if name in GREEK else name if len(name) == 1 else _words(name, "text")


def _words(words: str, style: str) -> str:
    plain = re.sub(r"[^\w\s\"'.,!?-]|_", " ", words)
    return f"\\{style}{{{plain}}}"
