"""`regretproof read`."""

from pathlib import Path
from typing import Annotated

import typer

from regretproof.errors import InputError


def command(paper: Annotated[Path, typer.Argument(help="The paper's main .tex file.")]) -> None:
    """Show how a LaTeX paper is read, as a .thm file, and draft the `%@` lines that it lacks."""
    from regretproof.checking.stack import with_deep_stack
    from regretproof.latex.listing import listing
    from regretproof.latex.tex.files import is_tex

    if not is_tex(paper):
        raise InputError("is not a .tex file: name the paper's main file", paper)
    typer.echo(with_deep_stack(listing)(paper), nl=False)
