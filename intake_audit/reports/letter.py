"""The questions to the customer. The letter, the page and the workbook all ask in these words."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from intake_audit.language.words import Words, words_for
from intake_audit.model.errors import Reason
from intake_audit.model.messages import printable
from intake_audit.model.records import Audit, Rule
from intake_audit.model.secrets import MASK
from intake_audit.reconcile import EXACT, IN_RANGE, MISMATCH, UNANSWERED, is_number
from intake_audit.reports.rows import ReportRow, site_name, some_of

LETTER = "questions.txt"
_PRIORITIES = ("high", None, "low")
_LONGEST_VALUE = 300
_MOST_MEMBERS = 15
_MOST_LINES = 12
_MOST_SERVERS = 10


class Question(NamedTuple):
    rows: list[ReportRow]  # One for each site that it concerns.
    heading: str
    text: str  # With several sites, it has a line for each.


class Letter(NamedTuple):
    opening: str
    questions: list[Question]
    closing: str

    def text(self) -> bytes:
        """The page's script puts the same text together."""
        items = [
            "\n   ".join([f"{number}. {one.heading}", *one.text.split("\n")])
            for number, one in enumerate(self.questions, 1)
        ]
        return ("\n\n".join([self.opening, *items, self.closing]) + "\n").encode()


def _one_line(text: str) -> str:
    line = printable(" ".join(text.split()))
    return line if len(line) <= _LONGEST_VALUE else f"{line[:_LONGEST_VALUE]}…"


def _members(members: Sequence[str], words: Words) -> str:
    text = ", ".join(map(_one_line, members[:_MOST_MEMBERS]))
    return words["more"].format(text, len(members) - _MOST_MEMBERS) if members[_MOST_MEMBERS:] else text


def _theirs(row: ReportRow, words: Words) -> str:
    if not row.typed.strip():
        return str(words["left_open"])
    if row.confirmed:
        return str(words["confirmed"].format(_one_line(row.typed)))
    form = "quoted" if row.is_quote else "wrote"
    return str(words[form].format(_one_line(row.typed)))


def _at_most(lines: list[str], words: Words) -> list[str]:
    return [*lines[:_MOST_LINES], words["more_lines"]] if lines[_MOST_LINES:] else lines


def _ours(row: ReportRow, words: Words) -> str:
    fact = row.check.finding["fact"]
    is_yes_or_no = isinstance(fact, bool) or fact in ("yes", "no")
    if row.by_site:
        values = [f"{names}: {_one_line(value)}" for names, value in row.by_site]
        return "\n".join([words["sites_differ"], *_at_most(values, words)])
    if row.configured:
        return str(
            words["running_switch" if is_yes_or_no else "running"].format(
                _one_line(row.fact), _one_line(row.configured)
            )
        )
    if (row.only_answer or row.only_fact) and len(row.only_fact) < len(fact):
        extra = words["also_found"].format(_members(row.only_fact, words)) if row.only_fact else ""
        missed = words["not_found"].format(_members(row.only_answer, words)) if row.only_answer else ""
        return f"{extra} {missed}".strip()
    if row.only_fact:
        return str(words["found"].format(_members(row.only_fact, words)))
    if is_yes_or_no:
        return str(words["shows"].format(row.fact))
    return str(words["measured" if is_number(fact) else "found"].format(_one_line(row.fact))) if row.fact else ""


def _request(row: ReportRow) -> str:
    """Each reason has its own question."""
    is_unclear = row.check.reason == Reason.UNCLEAR_ANSWER
    if row.by_site:
        return "which_site"
    if row.configured:
        return "which_stays"
    if row.verdict == MISMATCH:
        return "which_list" if row.check.rule.kind == "set" else "which"
    if row.verdict != UNANSWERED:
        return "same" if row.fact else "where"
    if row.fact:
        return "that_one" if is_unclear else "confirm"
    return "one_value" if is_unclear else "who"


def _is_open(row: ReportRow) -> bool:
    if row.check.is_moot or (row.fault and not row.by_site):
        return False
    if row.waiver or (row.check.rule.asks_for_secret and row.typed == MASK):
        return False
    if row.verdict in (EXACT, IN_RANGE):
        return bool(row.configured) and not row.check.reply
    return not (row.promise and row.verdict == MISMATCH)


def _own_question(rule: Rule, lang: str) -> str:
    """For one of several rules that share a question, such as "CPU / RAM"."""
    if not rule.names:
        return rule.rule_name.replace("_", " ")
    from intake_audit.ready.catalogue import words_of_field

    return str(words_of_field(rule.written["probe"]["ready"])[lang])


def headings_of(rules: Sequence[Rule], lang: str) -> dict[str, str]:
    """By the rule's name, its question. A label such as "Version" needs its section."""
    rules = list({rule.rule_name: rule for rule in rules}.values())
    in_section = Counter((rule.question, rule.section) for rule in rules)
    sections = Counter(question for question, _ in in_section)
    headings = {}
    for rule in rules:
        heading = rule.question or rule.rule_name
        is_label = "?" not in heading and not rule.site and (rule.section or "").casefold() not in heading.casefold()
        if rule.question and rule.section and (sections[rule.question] > 1 or is_label):
            heading = f"{rule.section if sections[rule.question] > 1 else rule.section.rpartition(' / ')[2]}: {heading}"
        if rule.question and in_section[rule.question, rule.section] > 1:
            heading = f"{heading} – {_own_question(rule, lang)}"
        headings[rule.rule_name] = printable(" ".join(heading.split()))
    return headings


def _statement(row: ReportRow, words: Words) -> str:
    noted = row.comment and words["noted"].format(_one_line(row.check.comments[-1]))
    return " ".join(filter(None, [_theirs(row, words), noted, _ours(row, words)]))


def text_for(row: ReportRow, words: Words) -> str:
    return _statement(row, words) + ("\n" if row.by_site else " ") + str(words[_request(row)])


def _text_by_site(rows: list[ReportRow], words: Words, lang: str) -> str:
    """Sites of which the same is said share a line. What is asked of them all stands once, at the end."""
    requests = {_request(row) for row in rows}
    sites: dict[str, list[str]] = {}
    for row in rows:
        sites.setdefault(_statement(row, words) if len(requests) == 1 else text_for(row, words), []).append(row.site)
    lines = [f"{some_of(names, _MOST_SERVERS, lang)}: {text}" for text, names in sites.items()]
    return "\n".join([*_at_most(lines, words), *(words[request] for request in requests if len(requests) == 1)])


def roster_sentences(audit: Audit, words: Words, most: int) -> list[str]:
    groups = {"not_measured": audit.roster.not_measured, "not_listed": audit.roster.not_listed}
    return [words[key].format(some_of(names, most, audit.lang)) for key, names in groups.items() if names]


def _system(audit: Audit, words: Words) -> str:
    """The name of a folder or of a facts file would mean nothing to the customer."""
    origin = audit.origin
    if read := [site.name for site in origin.sites if not site.trouble]:
        return str(words["host"].format(some_of(read, _MOST_SERVERS, audit.lang)))
    is_a_host = audit.name_in_fleet or origin.host or "://" in origin.site or origin.site == "/"
    return str(words["host"].format(printable(site_name(audit))) if is_a_host else words["system"])


def letter_of(audit: Audit, rows: Sequence[ReportRow]) -> Letter:
    """`rows` are in the rules' order."""
    words = words_for(audit.lang)["letter"]
    headings = headings_of([row.check.rule for row in rows], audit.lang)
    by_rule: dict[str, list[ReportRow]] = {}
    for row in sorted(filter(_is_open, rows), key=lambda row: _PRIORITIES.index(row.check.rule.priority)):
        by_rule.setdefault(row.check.rule.rule_name, []).append(row)
    questions = [
        Question(own, headings[name], _text_by_site(own, words, audit.lang) if own[0].site else text_for(own[0], words))
        for name, own in by_rule.items()
    ]
    day = audit.origin.measured_at[:10]
    compared = words["compared"][min(len(questions), 2)].format(system=_system(audit, words), day=day)
    opening = [printable(audit.title or ""), words["greeting"], compared]
    unread = [site.name for site in audit.origin.sites if site.trouble]
    servers = [words["unread"].format(some_of(unread, _MOST_SERVERS, audit.lang))] if unread else []
    servers += roster_sentences(audit, words, _MOST_SERVERS)
    closing = [" ".join(servers), words["how_to_reply"] if questions else "", words["thanks"]]
    return Letter("\n\n".join(filter(None, opening)), questions, "\n\n".join(filter(None, closing)))
