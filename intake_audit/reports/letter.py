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
from intake_audit.reports.rows import ReportRow, site_name

LETTER = "questions.txt"
_PRIORITIES = ("high", None, "low")
_LONGEST_VALUE = 300
_MOST_MEMBERS = 15


class Question(NamedTuple):
    row: ReportRow
    heading: str
    text: str


class Letter(NamedTuple):
    opening: str
    questions: list[Question]
    closing: str

    def text(self) -> bytes:
        """The page's script puts the same text together."""
        items = [f"{number}. {one.heading}\n   {one.text}" for number, one in enumerate(self.questions, 1)]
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


def _ours(row: ReportRow, words: Words) -> str:
    fact = row.check.finding["fact"]
    is_yes_or_no = isinstance(fact, bool) or fact in ("yes", "no")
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
    if row.waiver or row.fault or (row.check.rule.asks_for_secret and row.typed == MASK):
        return False
    if row.verdict in (EXACT, IN_RANGE):
        return bool(row.configured) and not row.check.reply
    return not (row.promise and row.verdict == MISMATCH)


def _own_question(rule: Rule, lang: str) -> str:
    """For one of several rules that share a question, such as "CPU / RAM"."""
    if not rule.names:
        return rule.name.replace("_", " ")
    from intake_audit.ready.catalogue import words_of_field

    return str(words_of_field(rule.written["probe"]["ready"])[lang])


def headings_of(rules: Sequence[Rule], lang: str) -> dict[str, str]:
    """Each rule's question. A label such as "Version" needs its section."""
    in_section = Counter((rule.question, rule.section) for rule in rules)
    sections = Counter(question for question, _ in in_section)
    headings = {}
    for rule in rules:
        heading = rule.question or rule.name
        is_label = "?" not in heading and (rule.section or "").casefold() not in heading.casefold()
        if rule.question and rule.section and (sections[rule.question] > 1 or is_label):
            heading = f"{rule.section}: {heading}"
        if rule.question and in_section[rule.question, rule.section] > 1:
            heading = f"{heading} – {_own_question(rule, lang)}"
        headings[rule.name] = printable(" ".join(heading.split()))
    return headings


def letter_of(audit: Audit, rows: Sequence[ReportRow]) -> Letter:
    """`rows` are in the rules' order."""
    words = words_for(audit.lang)["letter"]
    headings = headings_of([row.check.rule for row in rows], audit.lang)
    questions = []
    for row in sorted(filter(_is_open, rows), key=lambda row: _PRIORITIES.index(row.check.rule.priority)):
        noted = row.comment and words["noted"].format(_one_line(row.check.comments[-1]))
        sentences = [_theirs(row, words), noted, _ours(row, words), words[_request(row)]]
        questions.append(Question(row, headings[row.name], " ".join(filter(None, sentences))))
    system = words["host"].format(printable(site_name(audit))) if _is_a_host(audit) else words["system"]
    day = audit.origin.measured_at[:10]
    compared = words["compared"][min(len(questions), 2)].format(system=system, day=day)
    opening = [printable(audit.title or ""), words["greeting"], compared]
    closing = [words["how_to_reply"] if questions else "", words["thanks"]]
    return Letter("\n\n".join(filter(None, opening)), questions, "\n\n".join(filter(None, closing)))


def _is_a_host(audit: Audit) -> bool:
    """The name of a folder or of a facts file would mean nothing to the customer."""
    return bool(audit.name_in_fleet or audit.origin.host or "://" in audit.origin.site or audit.origin.site == "/")
