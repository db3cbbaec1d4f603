"""What Windows and Excel need of loe, as far as any system can show it. tests/windows has the rest."""

import mimetypes
import shutil
import tomllib
from importlib.metadata import requires
from io import BytesIO
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest
from fastapi.testclient import TestClient
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from loe.campaign import Campaign
from loe.campaign.publication import Published, write_workbook
from loe.cli.terminal import Options, emit, with_paths_expanded
from loe.rules.problems import Refused
from loe.web.app import create_app
from scripts.forms import filled, workbook


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.setattr("loe.cli.terminal.sys", SimpleNamespace(platform="win32"))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("b.xlsx", "a.xlsx", "[final] a.csv"):
        Path(name).touch()


def test_paths_are_expanded_and_text_is_not(files, tmp_path):
    typed = {"files": [Path("*.xlsx"), Path("[final]*"), Path("~$a.xlsx")], "file": Path("~/a.*"), "text": "~2 *"}
    assert with_paths_expanded(typed) == {
        "files": [Path("a.xlsx"), Path("b.xlsx"), Path("[final] a.csv"), Path("~$a.xlsx")],
        "file": tmp_path / "a.xlsx",
        "text": "~2 *",
    }


def test_every_wildcard_that_matches_nothing_or_too_much_says_so(files):
    with pytest.raises(Refused) as refusal:
        with_paths_expanded({"files": [Path("*.ods"), Path("?.txt")], "file": Path("*.xlsx")})
    told = {problem.file: problem.message.partition(";")[0] for problem in refusal.value.problems}
    assert told == {
        "*.ods": "no file matches this",
        "?.txt": "no file matches this",
        "*.xlsx": "this matches 2 files, and one is needed here",
    }


def test_json_survives_any_code_page(capsys, monkeypatch):
    monkeypatch.setattr(Options, "as_json", True)
    emit({"text": "2 × é 🔥"}, ())
    assert capsys.readouterr().out.strip() == r'{"problems":[],"text":"2 \u00d7 \u00e9 \ud83d\udd25"}'


@pytest.mark.slow
def test_a_campaign_opens_in_a_folder_whose_name_means_something_in_an_address(tmp_path):
    Campaign.create(tmp_path / "game")
    moved = shutil.move(tmp_path / "game", tmp_path / "50%25 é?mode=ro#1")
    assert Campaign(moved).status().value.powers == {}


def test_content_types_do_not_come_from_the_system(tmp_path):
    for ending in (".js", ".css", ".svg"):
        mimetypes.add_type("text/plain", ending)
    client = TestClient(create_app(tmp_path))
    served = [client.get(f"/static/{name}").headers["content-type"] for name in ("pages.js", "pages.css", "icon.svg")]
    assert [kind.partition(";")[0] for kind in served] == ["text/javascript", "text/css", "image/svg+xml"]


def commented(data, comment):
    file = BytesIO(data)
    with ZipFile(file, "a") as archive:
        archive.comment = comment
    return file.getvalue()


@pytest.mark.parametrize("writer", ["this version", "0.1.0"])
@pytest.mark.parametrize(("edited", "written_to"), [(False, "book.xlsx"), (True, "book-2.xlsx")])
def test_a_workbook_is_replaced_only_if_its_contents_are_untouched(tmp_path, writer, edited, written_to):
    path = tmp_path / "book.xlsx"
    blank = workbook(Orders=[{"Action": "spend"}])
    write_workbook(path, blank, Published())
    if writer == "0.1.0":
        path.write_bytes(commented(blank, b"as loe wrote it"))
    if edited:
        comment = ZipFile(BytesIO(path.read_bytes())).comment
        path.write_bytes(commented(filled(blank, Orders=[{"Action": "cast"}]), comment))
    assert write_workbook(path, blank, Published()).name == written_to


def test_no_floor_is_below_what_another_dependency_needs():
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    ours = [Requirement(text) for text in (*project["dependencies"], *project["optional-dependencies"]["web"])]
    floors = {
        canonicalize_name(each.name): limit.version
        for each in ours
        for limit in each.specifier
        if limit.operator == ">="
    }
    theirs = [Requirement(text) for each in ours for text in requires(each.name) or ()]
    shared = [needed for needed in theirs if not needed.marker and canonicalize_name(needed.name) in floors]
    assert shared
    assert [str(needed) for needed in shared if floors[canonicalize_name(needed.name)] not in needed.specifier] == []
