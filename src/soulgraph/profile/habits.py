"""Patterns for 23 common requests, such as for a plan or for tests, in lower-case prompts.

The profile shows each only as a count, with the prompts that made the request. It draws no advice from them.
"""

import re
from dataclasses import dataclass

from soulgraph.profile.lexicon import REQUEST
from soulgraph.profile.report_types import Section


@dataclass(frozen=True, slots=True)
class Habit:
    section: Section
    asks: str  # completes "Asked …"
    order: str = ""  # a pattern that counts only as the verb of a request, so not after "don't"
    anywhere: str = ""  # a pattern that counts wherever it stands


_FEW = r"(?:[\w'-]+ ){0,3}"  # "all the "
HABITS = {
    "plan": Habit(  # "make a plan first"
        "workflows",
        "for a plan or a discussion before the work",
        rf"(?:make|write|create|draft|propose|come up with) {_FEW}plan\b|plan (?:on|out|this|it|how|first|the)\b"
        r"|discuss\b",
        r"\b(?:plan|approach|discuss\w*) (?:\w+ ){0,3}(?:first\b|before (?:you |we )?(?:implement|start|cod|writ))"
        r"|[讨討][论論]一下|跟我[讨討][论論]|先.{0,4}[计計規规][划畫劃]",
    ),
    "hands_off": Habit(  # "don't change anything"
        "workflows",
        "for an answer without any change",
        rf"(?:don'?t|do not) (?:change|edit|modify|implement|fix|touch) (?:anything|any \w+|{_FEW}yet)"
        r"|just (?:investigate|explain|tell me|answer)\b",
        r"\b(?:no (?:code )?changes yet|without (?:changing|editing) anything)|先不要(?:改|修|[实實])",
    ),
    "branch": Habit(  # "create a new branch"
        "workflows",
        "for the work to go on a new branch",
        rf"(?:make|create|start|open|cut|use|do) {_FEW}branch\b",
        r"\b(?:on|in|to|via) a (?:new|fresh|separate) branch\b",
    ),
    "commit": Habit(  # "commit this"
        "workflows",
        "for a commit",
        r"commit\b(?! (?:messages?|hash|history|[0-9a-f]{7}))",
    ),
    "pull_request": Habit(  # "open a pr"
        "workflows",
        "for a pull request",
        rf"(?:create|open|make|raise|draft|write) {_FEW}(?:pr|pull request)\b",
    ),
    "docs": Habit(  # "update the readme"
        "workflows",
        "for the documentation to be updated",
        rf"(?:update|add (?:\w+ ){{0,3}}(?:to|in)) {_FEW}@?(?:docs?|documentation|readme|changelog)\b"
        r"|document (?:this|that|it|the)\b",
    ),
    "follow_up": Habit(  # "file an issue"
        "workflows",
        "for side work to be filed as an issue or a to-do",
        rf"(?:add|file|create|log|open|make) {_FEW}(?:an?|new) (?:[\w:]+[ :])?(?:issue|todo|to-do|ticket)\b",
    ),
    "feedback": Habit(  # "address the review comments"
        "workflows",
        "for reviewers' comments to be worked through",
        rf"(?:address|resolve|check|fix|review|look at|go through) {_FEW}(?:feedback|(?:pr|review) comments?"
        r"|comments? (?:on|in|from) (?:the |this )?pr)\b",
    ),
    "delegate": Habit(  # "use subagents"
        "substitution",
        "for sub-agents or parallel work",
        rf"(?:use|spawn|launch|dispatch|spin up|have) {_FEW}(?:sub-?)?agents?\b",
    ),
    "run_tests": Habit(  # "run the tests"
        "verification",
        "for the tests to be run",
        rf"(?:re-?)?run {_FEW}tests?\b|make sure {_FEW}tests? (?:still )?pass",
        r"\b(?:did you run (?:all )?(?:the )?tests?|do (?:all )?(?:the )?tests (?:still )?pass)"
        r"|(?<!不要)(?<!不用)跑.{0,6}[测測][试試]",
    ),
    "add_tests": Habit(  # "add a regression test"
        "verification",
        "for tests to be added",
        rf"(?:add|write|create) {_FEW}tests?\b|(?:improve|increase) {_FEW}coverage",
        r"\b(?:do we have|are there|is there) (?:\w+ ){0,2}(?:tests?|coverage)\b|(?:[补補]|[写寫]).{0,4}[测測][试試]",
    ),
    "lint": Habit(  # "fix the lint errors"
        "verification",
        "for lint, type or CI failures to be dealt with",
        rf"(?:fix|run|check) {_FEW}(?:lint\w*|type ?checks?|type errors?|ci|pyright|mypy|ruff|eslint|clippy)\b",
    ),
    "review": Habit(  # "review the changes"
        "verification",
        "for a review of the changes",
        rf"review (?:again|{_FEW}(?:changes?|branch|diff|pr|commits?|code|implementation))\b|(?:do|run) {_FEW}review\b",
    ),
    "proof": Habit(  # "are you sure"
        "verification",
        "for a claim to be checked",
        r"(?:verify|double[ -]check|prove)\b|confirm (?:the|that|this|it|whether)\b",
        r"\bare (?:you|we) (?:sure|certain)|\bhow do (?:you|we) know|\bdid you (?:actually )?(?:check|verify|test)"
        r"|你[确確]定",
    ),
    "try_it": Habit(  # "check it in the browser"
        "verification",
        "for the result to be tried in the running product",
        rf"(?:test|try|check|verify) {_FEW}(?:in (?:the|a) browser|manually|end[ -]to[ -]end)|(?:use|using) playwright"
        r"|take a screenshot",
    ),
    "options": Habit(  # "pros and cons"
        "preferences",
        "for options and their trade-offs",
        anywhere=r"\b(?:pros and cons|trade-?offs\?|what (?:are|would be) (?:the |our |some |other )*(?:options"
        r"|alternatives|(?:dis)?advantages|downsides)|what (?:do|would) you (?:think|recommend|suggest)"
        r"|(?:any|your) thoughts)|[优優]缺[点點]|[优優]劣",
    ),
    "explain": Habit(  # "walk me through it"
        "preferences",
        "for an explanation",
        r"explain\b|walk me through|help me understand",
    ),
    "brief": Habit(  # "keep it short"
        "preferences",
        "for shorter text",
        r"shorten (?:it|this|the)\b|(?:make|keep) (?:\w+ ){1,3}(?:short|shorter|brief|concise)\b|be (?:brief|concise)",
        r"\btoo (?:verbose|wordy)|\b(?:is|it'?s|way|bit) too long\b|\bmore concise|太[啰囉][嗦唆]|[简簡]短",
    ),
    "simple": Habit(  # "this is overkill"
        "preferences",
        "for something simpler",
        r"simplify\b|keep (?:it|this|things) simple",
        r"\b(?:over-?engineer|overkill|too (?:complex|complicated)|a simpler\b|do we (?:really|even|still) need)"
        r"|太[复複][杂雜]",
    ),
    "cause": Habit(  # "find out why"
        "recovery",
        "for the cause of a failure",
        r"investigate\b|(?:figure|find) out why|diagnose\b",
        r"\broot cause\b|\bwhy (?:is|does|did) (?:\w+ ){1,4}(?:fail|break|crash|happen)|根本原因|找.{0,3}原因"
        r"|分析.{0,6}原因",
    ),
    "logging": Habit(  # "add some logging"
        "recovery",
        "for logging, to see what happens",
        rf"add {_FEW}(?:logging|logs|debug (?:output|prints?|logs?))\b",
    ),
    "undo": Habit(  # "put it back"
        "recovery",
        "for a change to be taken back",
        r"(?:revert|undo|roll ?back)\b|(?:change|put) it back",
    ),
    "lesson": Habit(  # "remember this"
        "recovery",
        "for a lesson to be written down",
        r"(?:remember|memori[sz]e) (?:this|that|the)\b"
        rf"|(?:add|update|log|put) {_FEW}\S*(?:claude\.md|agents\.md|learnings)",
    ),
}
_ORDERS = {name: re.compile(habit.order) for name, habit in HABITS.items() if habit.order}
_REQUESTED = re.compile(f"{REQUEST}(?={'|'.join(order.pattern for order in _ORDERS.values())})", re.MULTILINE)
_ANYWHERE = {name: re.compile(habit.anywhere) for name, habit in HABITS.items() if habit.anywhere}


def asked(text: str) -> list[str]:
    """The habits that a lower-case prompt shows."""
    found = {name for name, pattern in _ANYWHERE.items() if pattern.search(text)}
    for start in _REQUESTED.finditer(text):
        found.update(name for name, pattern in _ORDERS.items() if pattern.match(text, start.end()))
    return sorted(found)
