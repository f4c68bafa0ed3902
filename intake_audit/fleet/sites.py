"""Reads the sites file into one set of options a site."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from intake_audit.check.options import Options
from intake_audit.files.listings import load_listing, report_mistakes
from intake_audit.model.errors import BadInput
from intake_audit.model.records import Json
from intake_audit.model.shapes import TEXT, TEXT_MAP, key_mistakes, list_of, shape
from intake_audit.reconcile import same_file
from intake_audit.sites import from_folder, is_remote, lands_inside
from intake_audit.sites.variables import PREFIX

OWN_FILES = ("fleet.json", "fleet.html")


class FleetSite(NamedTuple):
    name: str
    options: Options
    variables: dict[str, str]


def _name_mistake(name: str) -> str | None:
    plain = name.isprintable() and not re.search(r'[/\\:*?"<>|]|^[. ]|[. ]$', name) and len(name.encode()) <= 200
    return None if plain and name.casefold() not in OWN_FILES else "must be a plain folder name"


def _env_mistake(env: dict[str, str]) -> str | None:
    for name, source in env.items():
        if not re.fullmatch(PREFIX + r"\w+", name):
            return f"sets {name}, but rules can read only {PREFIX}NAME"
        if not re.fullmatch(r"[A-Za-z_]\w*", source):  # It is not repeated, since it may be a password.
            return f"must fill {name} from another variable: give that one's name, not its value"
    return None


_FILES = list_of(TEXT, "files")
_KEYS = {
    "name": TEXT.also(_name_mistake).about("The site's folder among the outputs", required=True),
    "site": TEXT.about("As --site", required=True),
    "answers": shape(
        {}, lambda value: not TEXT.mistake(value) or not _FILES.mistake(value), "a file, or a list of files"
    ),
    "column": TEXT,
    "row": TEXT,
    "rules": TEXT,
    "waivers": TEXT,
    "env": TEXT_MAP.also(_env_mistake),
}


def _member(entry: dict[str, Json], home: Path, shared: Options) -> FleetSite:
    name = entry["name"]
    site = entry["site"]
    answers = entry.get("answers", [])
    since = shared.since and shared.since / name
    options = replace(
        shared,
        site=from_folder(site, home),
        answers=[home / file for file in ([answers] if isinstance(answers, str) else answers)] or shared.answers,
        column=entry.get("column", shared.column),
        row=entry.get("row", shared.row),
        rules=home / entry["rules"] if "rules" in entry else shared.rules,
        waivers=home / entry["waivers"] if "waivers" in entry else shared.waivers,
        out_dir=shared.folder / name,
        since=since if since and since.is_dir() else None,
        sudo=shared.sudo and is_remote(site),
        name_in_fleet=name,
    )
    return FleetSite(
        name, options, {key: os.environ[source] for key, source in entry.get("env", {}).items() if source in os.environ}
    )


def load_members(path: Path, shared: Options) -> list[FleetSite]:
    entries = load_listing(path, "sites")["sites"]
    names = set()

    def mistakes(entry: Json) -> list[str]:
        found = list(key_mistakes(entry, _KEYS)) if isinstance(entry, dict) else ["a site must be an object"]
        if found:
            return found
        if entry["name"].casefold() in names:  # On macOS and Windows, Seoul and seoul are one folder.
            return ["an earlier site has the same name"]
        names.add(entry["name"].casefold())
        site = from_folder(entry["site"], path.parent)
        out = shared.folder / entry["name"]
        if same_file(site, str(out)) or (not shared.out_dir and lands_inside(site, out)):
            return ["its outputs would land inside the site itself; name another --out-dir"]
        return [] if "answers" in entry or shared.answers else ['needs "answers"']

    report_mistakes(path, "sites", entries, list(map(mistakes, entries)), "name")
    if not entries:
        raise BadInput(f"{path}: lists no site")
    return [_member(entry, path.parent, shared) for entry in entries]
