"""What each macro means at the present place, as TeX's groups open and close."""

from dataclasses import dataclass, field, replace

from regretproof.latex.tex.macros import UNCERTAIN, Macro


@dataclass
class _Group:
    is_argument: bool  # A command that we do not know may run its argument later, or never.
    before: dict[str, Macro | None] = field(default_factory=dict)


class Meanings:
    def __init__(self) -> None:
        self.macros: dict[str, Macro] = {}
        self._groups: list[_Group] = []
        self.arguments_open = 0

    @property
    def depth(self) -> int:
        return len(self._groups)

    def define(self, name: str, macro: Macro | None, is_global: bool = False) -> None:
        if self._groups and not (is_global and not self.arguments_open):
            self._groups[-1].before.setdefault(name, self.macros.get(name))
        self._set(name, macro)

    def _set(self, name: str, macro: Macro | None) -> None:
        if macro is None:
            self.macros.pop(name, None)
        else:
            self.macros[name] = macro

    def open(self, is_argument: bool = False) -> None:
        self._groups.append(_Group(is_argument))
        self.arguments_open += is_argument

    def close(self) -> None:
        if not self._groups:
            return
        group = self._groups.pop()
        self.arguments_open -= group.is_argument
        for name, earlier in group.before.items():
            inner = self.macros.get(name, UNCERTAIN)
            self._set(name, earlier)
            if group.is_argument:
                self.define(name, replace(inner, is_certain=False))
