"""What secrets look like. Every pattern is for RE2, whose time is linear in the text whatever the text is."""

import importlib
import re
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Rule:
    """A pattern for a secret: its group `secret` if it has one, or else the whole match."""

    pattern: str
    accepts: Callable[[str], bool] = bool


# The detectors of detect-secrets that go by a provider's own shape. Those that go by entropy or length alone would
# take commit hashes and lock file checksums; those that go by a variable's name are covered by the assignments below.
_DETECTORS = {
    "artifactory": "ArtifactoryDetector",
    "aws": "AWSKeyDetector",
    "discord": "DiscordBotTokenDetector",
    "github_token": "GitHubTokenDetector",
    "jwt": "JwtTokenDetector",
    "mailchimp": "MailchimpDetector",
    "sendgrid": "SendGridDetector",
    "slack": "SlackDetector",
    "square_oauth": "SquareOAuthDetector",
    "stripe": "StripeDetector",
    "twilio": "TwilioKeyDetector",
}

# Providers that detect-secrets lacks, and newer shapes of those that it has.
_PREFIXED = (
    r"sk-(?:ant|proj|svcacct|admin|or|lf)-[\w-]{20,}",  # Anthropic, OpenAI, OpenRouter, Langfuse
    r"sk-[A-Za-z0-9]{32,}",
    r"(?:sk|rk)_(?:live|test)_[A-Za-z0-9]{16,}",  # Stripe, Clerk
    r"github_pat_\w{40,}",
    r"gl(?:pat|dt|rt|ptt|oas|cbt)-[\w-]{20,}",  # GitLab
    r"AIza[\w-]{35}",  # Google
    r"GOCSPX-[\w-]{24,}",
    r"ya29\.[\w.-]{30,}",
    r"(?:hf|gsk|r8|npm|whsec|sbp|pscale_tkn|pscale_pw|lin_api|ntn|dop_v1|doo_v1|shp(?:at|ss|ca|pa))_[A-Za-z0-9]{30,}",
    r"(?:sb_secret|lsv2_pt|lsv2_sk|glsa|sntrys|sntryu|dckr_pat|figd|nfp|pcsk|ops)_[\w+/=-]{27,}",
    r"(?:xai|pplx|nvapi|tvly|xkeysib|PMAK|NRAK|tskey)-[\w-]{27,}",
    r"pypi-AgE[\w-]{50,}",
    r"(?:xox[abeprs]|xapp)-\d[\w-]{15,}",  # Slack
    r"hv[sb]\.[\w-]{24,}",  # Vault
    r"dp\.(?:pt|st|sa)\.[\w.-]{40,}",  # Doppler
    r"dapi[0-9a-f]{32}",  # Databricks
    r"ATATT3[\w=-]{100,}",  # Atlassian
    r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    r"(?:bot)?\d{8,10}:AA[\w-]{33}",  # Telegram
)

_NOUN = (
    r"(?:pass(?:word|wd|phrase)|[_.-](?:pass|pwd|pw|pat)|secret|token|credentials?"
    r"|(?:api|access|account|app|auth|encryption|license|master|private|secret|service|signing|role)"
    r"[_ -]?key(?:_base)?)"
)
_IS = r"""\\?["'`]?\]?[ \t]*(?::=|=>|=|:|：)[ \t]*"""
_BARE = r"""(?P<secret>[^\s"'`\\]{4,})"""
_PASSWORD = r"(?:pass(?:word|wd|phrase)|密码|密碼|パスワード|пароль)"

# What stands where a secret would: a variable, a template, a path, or a mask.
_STAND_IN = re.compile(
    r"\$?\{\{|(?:\$[{(]|%\(|[<{\[(])[A-Za-z_.-]*+(?:[>})\]]\W*s?$|:[-?0]|\s|$)"
    r"|\$(?:[A-Z_0-9]++|[a-z_]++)(?:\W*$|/)"
    r"|%s\W*$|(?:~|\.\.?)/[\w./-]*$|\*{3}|\.{3}|…|[xX]{4}|https?://|\[(?:redacted|private)\]"
)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_CALL_OR_FIELD = re.compile(
    r"[&*!]?([A-Za-z_]++(?:(?:\??\.|::)[A-Za-z_]++\d?)*+)(?:!?[(\[<](?=[\w$&.*]*+(?:[^\w]*$|[,()\[\]>]))|(\W*$))"
)
_TYPE_OR_MACRO = re.compile(r"[a-z_0-9]{3,}+::[A-Za-z][a-z]{2}|(?:[A-Z][a-z]{2,}+)+<[A-Z][a-z]{2}|[a-z]{3,}+![(\[]")
_JOINED_WORDS = re.compile(r"[a-z]++\d{0,3}(?:[-_][a-z]++\d{0,3})+")
_NO_VALUE = frozenset(
    {"true", "false", "null", "none", "undefined", "string", "redacted", "required", "optional"}
    | {"password", "secret", "token"}
)


def _is_value(text: str) -> bool:
    return not _STAND_IN.match(text) and text.lower().rstrip(",;.)") not in _NO_VALUE and text == text.strip()


def _is_words(text: str) -> bool:
    """Names are made of words, where random letters change case every two or three."""
    return len(text) >= 3.2 * len(_WORDS.findall(text))


def _is_literal(text: str) -> bool:
    """After `NAME=` in a shell or an env file, anything is a secret but a stand-in or code that fetches one."""
    code = _CALL_OR_FIELD.match(text)
    is_code = code and _is_words(code[1]) and (code[2] is None or "." in code[1])
    return _is_value(text) and not is_code and not _TYPE_OR_MACRO.match(text) and text != "=" * len(text)


def _is_random(text: str) -> bool:
    """In prose and code, `token: expired` and `secret = load_secret` are no secrets. A mixed-up value is."""
    core = text.rstrip(",;.:)]}*!?")
    if len(core) < 6 or not _is_literal(text) or not core.isascii() or _JOINED_WORDS.fullmatch(core):
        return False
    if any(map(str.isdigit, core)):
        return any(map(str.isalpha, core)) or len(core) >= 12
    return not _is_words(core) or (len(core) >= 16 and core.isalpha() and core.islower())


def _is_mixed_case(text: str) -> bool:
    """After a bare "key", where a hash or a UUID is as likely as a secret."""
    return _is_random(text) and not text.islower() and not text.isupper()


def _is_token(text: str) -> bool:
    """A provider's prefix also starts ordinary names, such as `ops_restart_all_the_worker_pools`."""
    tail = text[len(text) // 3 :]
    return any(map(str.isdigit, tail)) or not tail.islower()


def _is_not_a_hash(text: str) -> bool:
    return not re.search(r"\b[0-9a-f]{40}$", text)


_KEY_LABEL = r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-{4,5}"
_OWN = (
    Rule(rf"(?:\b|\\[nt])(?P<secret>{'|'.join(_PREFIXED)})", _is_token),
    Rule(r"https://(?:\w+\.)?discord(?:app)?\.com/api/webhooks/\d+/(?P<secret>[\w-]{30,})"),
    # The body is taken by its own shape, so that a key with its end cut off goes too. JSON writes its newlines as \n.
    Rule(
        rf"BEGIN {_KEY_LABEL}(?P<secret>(?:(?:\s|\\[nr]|[>\"',+→|]|\d+[\t→])*"
        rf"(?:[A-Za-z0-9+/=]{{16,}}|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*))+"
        rf"(?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{{0,15}}(?:\s|\\[nr])*(?:=\S{{4}}\s*)?-{{4,5}}END {_KEY_LABEL})?)"
    ),
    Rule(r"Private-Lines: \d+(?P<secret>(?:\s+[A-Za-z0-9+/=]{16,})+)"),  # PuTTY
    Rule(r"""://[^\s:/@"'`]*:(?P<secret>[^\s/"'`]+)@[\w\[]""", _is_value),
    Rule(
        r"""(?i)authorization\\?["']?[:=, ]+\\?["']?(?:bearer|basic|token|bot) +(?P<secret>[\w.~+/=-]{8,})""", _is_value
    ),
    Rule(r"(?i)\bbearer +(?P<secret>[\w.~+/=-]{16,})", _is_random),
    Rule(r"""(?i)\bcookie: *(?P<secret>[\w.-]+=[^\n"'`]{16,})"""),
    Rule(r"(?i)[?&](?:key|sig|signature|x-amz-signature|code)=(?P<secret>[\w%.~+/=-]{20,})", _is_random),
    Rule(rf"""(?i){_NOUN}{_IS}\\?"(?P<secret>(?:[^"\\\n]|\\[^"\n]){{4,}})\\?\"""", _is_value),
    Rule(rf"""(?i){_NOUN}{_IS}'(?P<secret>[^'\n]{{4,}})'""", _is_value),
    Rule(rf"""(?i)(?:{_NOUN}|{_PASSWORD})\**{_IS}[*`"' ]*{_BARE}""", _is_random),
    Rule(rf"""(?:PASS(?:WORD|WD|PHRASE)?|_PWD?|SECRET|TOKEN|_KEY)=["']?{_BARE}""", _is_literal),
    Rule(rf"(?:PASSWORD|SECRET): +{_BARE}", _is_literal),
    Rule(r"""(?i)(?:password|;pwd)=(?P<secret>[^\s"'`\\;&,)]{4,})""", _is_literal),
    Rule(rf"""(?i)--[\w-]*{_NOUN} +["']?{_BARE}""", _is_random),
    Rule(
        rf"""(?i)(?:{_NOUN} (?:is|was):? +|password to +|{_PASSWORD}(?: +|是|为|為|は))[`"' ]*{_BARE}""",
        _is_random,
    ),
    Rule(r"""(?i)\bkey(?: is:?|:) +[`"']?(?P<secret>[A-Za-z0-9+=_-]{24,})""", _is_mixed_case),
    Rule(rf"""\bcurl\b[^\n|;]*? (?:-u|--user) +["']?[^\s:]*:{_BARE}""", _is_value),
    Rule(rf"""\b(?:mysql\w*\b[^\n|;]*? -p|sshpass +-p *|docker login\b[^\n|;]*? -p +)["']?{_BARE}""", _is_value),
)


def rules() -> list[Rule]:
    maintained = []
    for module, name in _DETECTORS.items():
        for regex in getattr(importlib.import_module(f"detect_secrets.plugins.{module}"), name).denylist:
            flags = "(?i)" if regex.flags & re.IGNORECASE else ""
            # A last group marks the secret in a pattern that also holds its context.
            pattern = re.sub(r"\((?=(?:\[|AP\[)[^()]*\)(?:\\b|\(\?:[^()]*\))$)", "(?P<secret>", regex.pattern)
            edge = r"\b" if pattern[0].isalnum() or pattern[0] == "[" else ""
            maintained.append(Rule(f"{flags}{edge}(?:{pattern})", _is_not_a_hash))
    return [*maintained, *_OWN]
