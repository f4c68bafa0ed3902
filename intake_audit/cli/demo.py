"""The command demo: writes a sample, and audits it."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from intake_audit.check import sitecheck
from intake_audit.check.options import Options
from intake_audit.cli.site import check
from intake_audit.files.bundled import SUITE
from intake_audit.files.writing import write_new
from intake_audit.model.errors import BadInput
from intake_audit.rules.schema import write_schema_beside


def _one_site(folder: Path) -> Options:
    content = (SUITE / "rules.json").read_bytes()
    rules = folder / "rules.json"
    if rules.exists() and (not rules.is_file() or rules.read_bytes() != content):
        raise BadInput(f"{rules}: these are not the sample's rules, so they are left alone; name another folder")
    sitecheck.write_sample(folder)
    if not rules.exists():
        write_new(rules, content)
    write_schema_beside(rules)
    return Options([folder / "sample-answers.csv"], rules=rules, site=[str(folder / "site")])


def _estate(folder: Path, lang: str) -> Options:
    """Its rules are drafted from its workbook, as a user's are."""
    from intake_audit.cli.init import init
    from intake_audit.cli.sample_estate import write_estate

    workbook, sites = write_estate(folder, lang)
    options = Options([workbook], rules=folder / "rules.json", site=list(map(str, sites)))
    if not options.rules_file.exists():
        init(Namespace(answers=options.answers, site=options.site, lang=lang, pack=[], out=options.rules_file))
        print()
    return options


def demo(arguments: Namespace) -> int:
    lang = arguments.lang or "en"
    options = _estate(arguments.dir, lang) if arguments.estate else _one_site(arguments.dir)
    return check(replace(options, out_dir=arguments.dir, fail_on=(), lang=lang, title="Sample shop"))
