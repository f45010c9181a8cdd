"""A platform is one folder: it describes itself, and no other code knows it by name."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from messaging import platforms
from messaging.events import Address
from messaging.platforms import Admission, Platform
from messaging.queues.buttons import fit_buttons
from messaging.replies import Button, Post
from messaging.text.styled import Styled
from users import admission
from users.people import Person

ROOT = Path(__file__).parents[2]
LAYERS = ("agent", "bots", "config", "market", "messaging", "portfolio", "store", "tools", "users")
SERVED = [platform.name for platform in platforms.every() if platform.name != "terminal"]


def uses_of_names(source, names):
    """Lines that have a served platform's name as a value, setting or import, or that compare
    something with the terminal's."""
    either = "|".join(names)
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Constant(value=str(text)):
                found = re.fullmatch(rf"\^?\(?({either})(:.*|_\w+)?", text)
            case ast.Attribute(attr=name):
                found = re.match(rf"({either})_", name)
            case ast.ImportFrom(module=str(module), names=imported):
                found = any(
                    re.match(rf"bots\.({either})\b", f"{module}.{i.name}") for i in imported
                )
            case ast.alias(name=module):
                found = re.match(rf"bots\.({either})\b", module)
            case ast.Compare(left=left, comparators=others):
                sides = map(ast.unparse, (left, *others))
                found = {"TERMINAL", "LOCAL", "'terminal'", "'local'"}.intersection(sides)
            case _:
                found = None
        if found:
            yield node.lineno


def test_no_code_outside_a_platforms_folder_tests_its_name():
    own_folders = [ROOT / "bots" / platform.name for platform in platforms.every()]
    own_folders += [ROOT / "store" / "tables", ROOT / "store" / "migrations"]  # they name tables
    files = [file for layer in LAYERS for file in (ROOT / layer).rglob("*.py")]

    uses = [
        f"{file.relative_to(ROOT)}:{line}"
        for file in files
        if not any(map(file.is_relative_to, own_folders))
        for line in uses_of_names(file.read_text(encoding="utf-8"), SERVED)
    ]

    assert {"telegram", "slack"} <= set(SERVED)
    assert uses == []


@pytest.mark.parametrize(
    "line",
    [
        'address.platform == "telegram"',
        'slashes = {"slack": "/mitra "}',
        'user.startswith("telegram:")',
        'f"telegram:{user}"',
        "settings.slack_bot_token",
        "from bots.telegram.owner import start_link",
        "from bots import slack",
        "address.platform != TERMINAL",
    ],
)
def test_each_way_of_testing_a_name_is_noticed(line):
    assert list(uses_of_names(line, SERVED)) == [1]


def python(code, **environment):
    command = [sys.executable, "-c", f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{code}"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.stderr == ""
    return done.stdout


def test_a_new_folder_is_found_with_its_settings(tmp_path):
    folder = tmp_path / "more" / "radio"
    folder.mkdir(parents=True)
    (folder / "platform.py").write_text(
        "from messaging.platforms import Platform\n"
        "class Radio(Platform):\n"
        "    name, id_pattern = 'radio', '[0-9]+'\n"
        "PLATFORM = Radio()\n"
    )
    (folder / "settings.py").write_text(
        "from pydantic import SecretStr\n"
        "from config.platform_settings import PlatformSettings\n"
        "class SETTINGS(PlatformSettings):\n"
        "    radio_key: SecretStr | None = None\n"
    )

    printed = python(
        f"import bots; bots.__path__.append({str(folder.parent)!r})\n"
        "from config.settings import load_settings\n"
        "from messaging.platforms import is_user_id\n"
        "print(load_settings().secrets, is_user_id('radio:7'))",
        MITRA_HOME=str(tmp_path),
        MITRA_RADIO_KEY="hush",
    )

    assert printed == "('hush',) True\n"


def test_help_loads_no_platform_and_a_description_loads_no_library():
    printed = python(
        "import bots.cli\n"
        "print('messaging.platforms' in sys.modules, 'pydantic' in sys.modules)\n"
        "import config.settings, messaging.platforms\n"
        "messaging.platforms.every()\n"
        "print({'telegram', 'slack_sdk', 'aiohttp'} & set(sys.modules))"
    )

    assert printed == "False False\nset()\n"


@pytest.mark.parametrize("access", ["private", "open"])
@pytest.mark.parametrize("role", [None, "member", "admin"])
async def test_an_unknown_platform_admits_and_notifies_nobody(program, access, role):
    program.options["access"] = access
    person, address = Person("fax:1", role), Address(platform="fax", chat="1")

    async def vouch(user):
        return True

    assert await admission.access_of(person, address, program.settings, vouch) is None
    assert not admission.may_be_notified(person, program.settings)


@pytest.mark.parametrize(
    ("described", "cause"),
    [
        ({"name": ""}, "needs a name"),
        ({"name": "slack"}, "already has the name"),
        ({"name": "local"}, "or the ids"),
        ({"name": "fax", "max_buttons": 1}, "two buttons"),
    ],
)
def test_a_description_that_cannot_work_is_refused(described, cause):
    platform = type("Fax", (Platform,), described)()

    with pytest.raises(ValueError, match=cause), platforms.registered(platform):
        pass

    assert platforms.named("fax").admission is Admission.NOBODY


def test_with_few_buttons_steps_give_way_and_no_answer_is_lost():
    answers = [Button(label=str(n), action=f"choose:q:{n}") for n in range(5)]
    steps = [Button.running(str(n), f"price {n}") for n in range(5)]

    def fitted(*buttons):
        posts = fit_buttons(Post(body=Styled(text="Which?"), buttons=buttons), 3)
        return [list(post.buttons) for post in posts]

    assert fitted(*steps) == [steps[:3]]
    assert fitted(*steps, *answers[:2]) == [[*answers[:2], steps[0]]]
    assert fitted(*answers, *steps) == [answers[:3], answers[3:]]
