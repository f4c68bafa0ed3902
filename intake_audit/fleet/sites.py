"""Reads the sites file into one set of options a site."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from intake_audit.check.options import Options
from intake_audit.model.records import Json
from intake_audit.reconcile import same_file
from intake_audit.sites import from_folder, is_remote, lands_inside
from intake_audit.sites.naming import NamedSite, load_site_entries, site_of_entry


class FleetSite(NamedTuple):
    site: NamedSite
    options: Options


def _member(entry: dict[str, Json], home: Path, shared: Options) -> FleetSite:
    site = site_of_entry(entry, home)
    answers = entry.get("answers", [])
    since = shared.since and shared.since / site.name
    options = replace(
        shared,
        answers=[home / file for file in ([answers] if isinstance(answers, str) else answers)] or shared.answers,
        column=entry.get("column", shared.column),
        row=entry.get("row", shared.row),
        rules=home / entry["rules"] if "rules" in entry else shared.rules,
        waivers=home / entry["waivers"] if "waivers" in entry else shared.waivers,
        out_dir=shared.folder / site.name,
        since=since if since and since.is_dir() else None,
        sudo=shared.sudo and is_remote(site.site),
        name_in_fleet=site.name,
    )
    return FleetSite(site, options)


def load_members(path: Path, shared: Options) -> list[FleetSite]:
    def mistakes(entry: Json) -> list[str]:
        site = from_folder(entry["site"], path.parent)
        out = shared.folder / entry["name"]
        if same_file(site, str(out)) or (not shared.out_dir and lands_inside(site, out)):
            return ["its outputs would land inside the site itself; name another --out-dir"]
        return [] if "answers" in entry or shared.answers else ['needs "answers"']

    return [_member(entry, path.parent, shared) for entry in load_site_entries(path, mistakes)]
