"""Questions at the terminal. The end of the input answers each with Enter."""

import sys
from getpass import getpass

import typer


def ask_secret(question: str) -> str:
    if not sys.stdin.isatty():
        return _piped(f"{question}: ")
    try:
        return getpass(f"{question}: ").strip()
    except EOFError:
        typer.echo()
        return ""


def agrees(question: str, *, usually: bool) -> bool:
    prompt = f"{question} [{'Y/n' if usually else 'y/N'}] "
    if sys.stdin.isatty():
        typer.echo(prompt, nl=False)
        answer = sys.stdin.readline().strip()
    else:
        answer = _piped(prompt)
    return answer.casefold() in ("y", "yes") if answer else usually


def _piped(prompt: str) -> str:
    typer.echo(prompt)
    return sys.stdin.buffer.readline().decode(errors="replace").strip()
