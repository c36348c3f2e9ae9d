"""`regretproof lemmas`."""

from typing import Annotated

import typer

from regretproof.cli.display import JsonFlag, print_json


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            help="Show only the lemmas that have all these words in their name, summary or statement."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List or search the lemmas that come with regretproof, which any proof can name in a `use` line."""
    from regretproof.checking.catalogue import search

    found = search(words or [])
    if as_json:
        print_json({"lemmas": list(map(vars, found))})
        return
    for lemma in found:
        typer.echo(f"{typer.style(lemma.name, bold=True)} ({lemma.topic}) {lemma.summary}".rstrip())
        typer.echo("".join(f"    {line}\n" for line in lemma.statement))
    if not found:
        typer.echo("No lemma contains all of these words. Give fewer words, or none to list every lemma.")
