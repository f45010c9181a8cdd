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


def ask(prompt: str) -> str:
    if not sys.stdin.isatty():
        return _piped(prompt)
    typer.echo(prompt, nl=False)
    return sys.stdin.readline().strip()


def agrees(question: str, *, usually: bool) -> bool:
    answer = ask(f"{question} [{'Y/n' if usually else 'y/N'}] ")
    return answer.casefold() in ("y", "yes") if answer else usually


def _piped(prompt: str) -> str:
    typer.echo(prompt)
    return sys.stdin.buffer.readline().decode(errors="replace").strip()
