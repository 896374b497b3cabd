"""The patterns that find secrets in text. Every `Rule` is compiled with RE2, which matches in linear time."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from soulgraph.ingest import library_patterns

REVISION = 2  # raise it when redaction catches more, so that stored text is redacted again


@dataclass(frozen=True, slots=True)
class Rule:
    """A pattern for a secret: its group `secret` if it has one, or else the whole match.

    `accepts` is given that text, and returns false to reject the match.
    """

    pattern: str
    accepts: Callable[[str], bool] = bool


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

# "password" in many languages.
_PASSWORD = (
    r"(?:pass(?:wor[dt]|wd|ord|phrase|code)|kennwort|wachtwoord|lösenord|adgangskode|salasana|jelszó|has[łl]o|heslo"
    r"|mot[ _]de[ _]passe|contrase[ñn]a|senha|palavra-passe|parol[aă]|[şs]ifre(?:si|m)?|lozinka|kata sandi|mật khẩu"
    r"|парол[ья]|κωδικός|סיסמה|كلمة (?:المرور|السر)|رمز عبور|पासवर्ड|รหัสผ่าน|密[码碼]|口令|パスワード|비밀번호|암호)"
)
# The end of a name whose value is secret: DB_PASSWORD, clientSecret, api-key, JWT_SECRET_PROD.
_SECRET_NAME = (
    rf"(?:{_PASSWORD}|[_.-](?:pass|pwd|pw|pat)|secret|token|credentials?|mnemonic|bindpw"
    r"|geheimnis|api[ -]schlüssel|cl(?:é|ave)(?: d[e'])? ?api|токен|секрет|[密秘][钥鑰]|令牌|apiキー|トークン|토큰"
    r"|(?:api|access|account|admin|app|auth|client|consumer|deploy|encryption|license|master|private|secret|service"
    r"|shared|signing|subscription|role)[_ .-]?key)"
    r"(?:[_.-]?(?:v?\d{1,2}|base|b(?:ase)?64|hex|data|value|string|prod(?:uction)?|staging|dev|test|live|old|new))?"
)
# Words that name a secret only some of the time, so the value has to look like one: key, salt, auth.
_HINT = (
    r"(?:key|(?-i:\bpass|Pass)|\b(?:pwd?|psk|mdp|creds|auth)|_auth|salt|pepper|schlüssel|sleutel|clé|jeton|clave"
    r"|chi?ave|se[cg]re[td]o|klucz|ключ|キー|シークレット|키)"
)
_ASSIGN = r"""\\?["'`]?\]?[ \t]*(?::=|=>|<-|\?=|=|:|：)[ \t]*"""  # what follows a name: ` = `, `": `, ` => `
_BARE = r"""(?P<secret>[^\s"'`\\]{4,})"""  # a value without quotes
# A character of a value. The value ends where Latin script does, since Chinese and Japanese put no space after it.
_LETTER = r"[!#-&(-\[\]-_a-~À-ſ]"
_LATIN = rf"(?P<secret>{_LETTER}{{4,}})"
_LATIN_MIXED = rf"(?P<secret>{_LETTER}+(?-i:[A-Z0-9]){_LETTER}*)"  # the same, with a capital or a digit inside
_QUOTED = r"""\\?["'`]+(?P<secret>[^\n"'`\\]{4,})\\?["'`]"""
_ARGUMENT = r"""(?:"[^"\n]+"|'[^'\n]+'|[^\s"'`;|]+)"""  # one shell word, quoted or not
_LATER = r"(?:[^\n|;&`]|&[^&]|\\\n)*?"  # further on in the same shell command

# What stands where a secret would: a variable, a template, a path, or a mask. $TOKEN, {{ key }}, ./key.txt, ****
_PLACEHOLDER = re.compile(
    r"\$?\{\{|(?:\$[{(]|%\(|[<{\[(])[A-Za-z_.-]*+(?:[>})\]]\W*s?$|:[-?0]|\s|$)"
    r"|\$(?:[A-Z_0-9]++|[a-z_]++)(?:\W*$|/)"
    r"|%s\W*$|(?:~|\.\.?)/[\w./-]*$|\*{3}|\.{3}|…|[xX]{4}|https?://|\[(?:redacted|private)\]"
)
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")  # splits getAPI into get and API
_UNPRONOUNCEABLE = re.compile(r"^..?$|^[^aeiouy]+$|^[^aeiouy]{4}|[^aeiouy]{5}|q[^ul]|[jvz][^aeiouy]")  # xq, bvtk, ajk
# `load_key(` or `settings.token`. Group 1 is the name, and group 2 is None for a call.
_CALL_OR_FIELD = re.compile(
    r"[&*!]?([A-Za-z_]++(?:(?:\??\.|::)[A-Za-z_]++\d?)*+)(?:!?[(\[<](?=[\w$&.*]*+(?:[^\w]*$|[,()\[\]>]))|(\W*$))"
)
# `std::String`, `Option<String`, `env!(`
_TYPE_OR_MACRO = re.compile(r"[a-z_0-9]{3,}+::[A-Za-z][a-z]{2}|(?:[A-Z][a-z]{2,}+)+<[A-Z][a-z]{2}|[a-z]{3,}+![(\[]")
_JOINED_WORDS = re.compile(r"[a-z]++\d{0,3}(?:[-_][a-z]++\d{0,3})+")  # my-api_key2
_PATH_OR_CODE = re.compile(r"^[/-]|\.[a-z]{1,4}\b|[(\[{<]|=[^=]|\*\*|^\d{4}-\d\d-")  # /srv, -v, app.ts, f(, a=b
_NO_VALUE = frozenset(
    {"true", "false", "null", "none", "undefined", "string", "redacted", "required", "optional"}
    | {"password", "secret", "token", "varchar"}
)


def _is_value(text: str) -> bool:
    """Whether the text is an actual value, and not a placeholder or a word such as "null"."""
    return not _PLACEHOLDER.match(text) and text.lower().rstrip(",;.)") not in _NO_VALUE and text == text.strip()


def _is_words(text: str) -> bool:
    """Whether the text is made of words, as a name is.

    Random letters change case every two or three characters, and cannot be pronounced.
    """
    pieces = _WORDS.findall(text)
    has_long_pieces = len(text) >= 3.2 * len(pieces)
    if len(text) < 10 or text.isupper() or text[1:].islower():
        return has_long_pieces
    pronounceable = sum(
        len(piece) for piece in pieces if not piece.isupper() and not _UNPRONOUNCEABLE.search(piece.lower())
    )
    return pronounceable / len(text) >= (0.35 if has_long_pieces else 0.7)


def _is_literal(text: str) -> bool:
    """Whether the text is a value, and not code that fetches one. After `NAME=` in a shell, that makes it a secret."""
    code = _CALL_OR_FIELD.match(text)
    is_code = code and _is_words(code[1]) and (code[2] is None or "." in code[1])
    return _is_value(text) and not is_code and not _TYPE_OR_MACRO.match(text) and text != "=" * len(text)


def _is_random(text: str) -> bool:
    """Whether the text looks random. The values in `token: expired` and `secret = load_secret` do not."""
    core = text.rstrip(",;.:)]}*!?")
    if len(core) < 6 or not _is_literal(text) or _JOINED_WORDS.fullmatch(core):
        return False
    if any(map(str.isdigit, core)):
        return any(map(str.isalpha, core)) or len(core) >= 12
    return core.isascii() and (not _is_words(core) or (len(core) >= 16 and core.isalpha() and core.islower()))


def _is_mixed_case(text: str) -> bool:
    """Whether the text looks random and is not all in one case. After a bare "key", this rules out hashes and UUIDs."""
    return _is_random(text) and not text.islower() and not text.isupper()


def _is_unlike_a_name(text: str) -> bool:
    """Whether the text looks like a password (`Sommer2024!`), and not like a name or path (`userId2`, `src/v2.ts`).

    This stricter test is for rules where the secret's name is only a hint, or is some words away from the value.
    """
    core = text.rstrip(",;.:)]}*?")
    if len(core) < 8 or not _is_mixed_case(core) or core.lower() == core.upper() or _PATH_OR_CODE.search(core):
        return False
    if core.isalpha():
        return len(core) >= 12 and not _is_words(core)
    return not _is_words(core) or bool(re.search(r"\d\d$|\d\D+\d|[!@#%^*]", core))


def _is_random_word(text: str) -> bool:
    return len(text) >= 8 and _is_random(text) and not _PATH_OR_CODE.search(text)


def _is_generated(run: str) -> bool:
    """Whether the text has both cases and, digits aside, no words. A hash and `ed25519PublicKey` both fail."""
    letters = re.sub(r"\d", "", run)
    return letters not in (letters.lower(), letters.upper()) and not _is_words(letters)


def _is_setting(text: str) -> bool:
    """Whether a value that is alone on its line with its name is a setting, and not code.

    `password: swordfish` is a setting. `password: Text` and `password = pw_new,` are code.
    """
    return _is_literal(text) and bool(re.fullmatch(r"[a-z][a-z0-9-]{5,}", text)) and "pass" not in text


def _is_argument(text: str) -> bool:
    """Whether a shell word, perhaps in quotes, is a value, and not the next flag or a file to read the secret from."""
    word = text.strip("\"'")
    return len(word) > 3 and _is_value(word) and not word.startswith(("-", "@", "file:", "env:", "$(", "<"))


def _is_token(text: str) -> bool:
    """Whether text with a provider's prefix is a token, and not a name such as `ops_restart_all_the_worker_pools`."""
    tail = text[len(text) // 3 :]
    return any(map(str.isdigit, tail)) or not tail.islower()


def _is_not_a_hash(text: str) -> bool:
    return not re.search(r"\b[0-9a-f]{40}$", text)


_KEY_LABEL = r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-{4,5}"
_GENERAL_RULES = (
    Rule(rf"(?:\b|\\[nt])(?P<secret>{'|'.join(_PREFIXED)})", _is_token),
    Rule(r"https://(?:\w+\.)?discord(?:app)?\.com/api/webhooks/\d+/(?P<secret>[\w-]{30,})"),
    # -----BEGIN RSA PRIVATE KEY-----. The body is matched by its shape, so that a key whose end was cut off is
    # redacted too. JSON writes its newlines as \n.
    Rule(
        rf"BEGIN {_KEY_LABEL}(?P<secret>(?:(?:\s|\\[nr]|[>\"',+→|]|\d+[\t→])*"
        rf"(?:[A-Za-z0-9+/=]{{16,}}|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*))+"
        rf"(?:(?:\s|\\[nr])*[A-Za-z0-9+/=]{{0,15}}(?:\s|\\[nr])*(?:=\S{{4}}\s*)?-{{4,5}}END {_KEY_LABEL})?)"
    ),
    Rule(r"Private-Lines: \d+(?P<secret>(?:\s+[A-Za-z0-9+/=]{16,})+)"),  # PuTTY
    # postgres://kim:…@host
    Rule(r"""://[^\s:/@"'`]*:(?P<secret>[^\s/"'`]+)@[\w\[]""", _is_value),
    # Authorization: Bearer …
    Rule(
        r"""(?i)authorization\\?["']?[:=, ]+\\?["']?(?:bearer|basic|token|bot) +(?P<secret>[\w.~+/=-]{8,})""", _is_value
    ),
    Rule(r"(?i)\bbearer +(?P<secret>[\w.~+/=-]{16,})", _is_random),
    Rule(r"""(?i)\bcookie: *(?P<secret>[\w.-]+=[^\n"'`]{16,})"""),
    # https://host/file?sig=…
    Rule(r"(?i)[?&](?:key|sig|signature|x-amz-signature|code)=(?P<secret>[\w%.~+/=-]{20,})", _is_random),
    # password = "…", then the same in single quotes, then without quotes
    Rule(rf"""(?i){_SECRET_NAME}{_ASSIGN}\\?"(?P<secret>(?:[^"\\\n]|\\[^"\n]){{4,}})\\?\"""", _is_value),
    Rule(rf"""(?i){_SECRET_NAME}{_ASSIGN}'(?P<secret>[^'\n]{{4,}})'""", _is_value),
    Rule(rf"""(?i){_SECRET_NAME}\**{_ASSIGN}[*`"' ]*{_LATIN}""", _is_random),
    # DB_PASSWORD=…
    Rule(rf"""(?:PASS(?:WORD|WD|PHRASE)?|_PWD?|SECRET|TOKEN|_KEY)=["']?{_BARE}""", _is_literal),
    Rule(rf"(?:PASSWORD|SECRET): +{_BARE}", _is_literal),
    Rule(r"""_KEY["']?(?::| =) +["']?(?P<secret>[\w+/=-]{16,})""", _is_random),  # MAPS_KEY: …
    # Server=db;Pwd=…
    Rule(r"""(?i)(?:password|;pwd)=(?P<secret>[^\s"'`\\;&,)]{4,})""", _is_literal),
    # the key is …
    Rule(r"""(?i)\bkey(?: is:?|:) +[`"']?(?P<secret>[A-Za-z0-9+=_-]{24,})""", _is_mixed_case),
    Rule(r"://(?P<secret>[\w-]{20,})(?::[\w-]*)?@\w", _is_random),  # https://TOKEN@host
    Rule(r"""\w:(?P<secret>[^\s:"'`]+)@(?:tcp|unix)\(""", _is_value),  # root:…@tcp(db:3306)
)

# A name and its value in markup, settings and code.
_KEYED = rf"""(?:name|key|id)\\?["']?[ \t]*[:=>][ \t]*\\?["']?[\w.:/-]*{_SECRET_NAME}\\?["']?"""  # name="db.password"
_NAME_VALUE_RULES = (
    # <password>…</password>
    Rule(
        rf"(?i)<[\w:.-]*(?:{_SECRET_NAME}|pass|pwd)(?: [^<>]*)?>\s*"
        r"(?:<!\[CDATA\[)?(?P<secret>[^\s<][^\n<]*?)(?:\]\]>)?\s*"
        rf"</[\w:.-]*(?:{_SECRET_NAME}|pass|pwd)>",
        _is_value,
    ),
    Rule(rf"(?i){_HINT}>\s*(?P<secret>[^\s<]+)\s*</", _is_unlike_a_name),  # <key>…</key>
    # <entry key="password">…</entry>
    Rule(rf"""(?i)(?:name|key)=["'][\w.:-]*{_SECRET_NAME}["'][^<>]*>(?P<secret>[^\s<]{{4,}})</""", _is_literal),
    # <add key="Password" value="…">, and the same pair in YAML, JSON and property lists
    Rule(
        rf"""(?i){_KEYED}(?:</\w+>|[\s,>]|\w+="[^"\n]*")+"""
        r"""(?:\\?["']?[\w:]*(?:value|content|default)\\?["']? *[:=] *|<(?:value|string)>)"""
        r"""\\?(?P<secret>"[^"\n]+"|'[^'\n]+'|[^\s"'<]+)""",
        _is_argument,
    ),
    Rule(rf"""(?i)type=["']password["'][^<>]* value={_QUOTED}""", _is_value),
    Rule(rf"(?i)value={_QUOTED}\s+{_KEYED}[\s/>]", _is_value),  # value="…" name="password"
    # password: …, alone on its line
    Rule(rf"(?im)^[ \t]*[\w.-]*{_PASSWORD}{_ASSIGN}{_BARE}\r?$", _is_setting),
    Rule(rf"""(?i){_HINT}\**{_ASSIGN}[*`"' ]*{_LATIN}""", _is_unlike_a_name),  # mapsKey = "…"
    # The value on the next line: after YAML's `password: |`, or in a code fence.
    Rule(
        rf"""(?i)(?:{_SECRET_NAME}|{_HINT})(?: is)?{_ASSIGN}(?:[|>]-?)?\r?\n\s*(?:```\w*\s+)?["'`]?{_LATIN}""",
        _is_unlike_a_name,
    ),
    # A type or a string prefix before the value: `token: &str = "…"`, `char password[] = "…"`, `secret = b"…"`.
    Rule(rf"(?i){_SECRET_NAME}(?:(?:: *| +)(?:&(?:'static )?)?str(?:ing)?\??|\[\d*\]) *= *[bru@]?{_QUOTED}", _is_value),
    Rule(rf'(?i){_SECRET_NAME} *= *(?:[bru@]|""|\'\'){_QUOTED}', _is_value),
    Rule(rf"(?i){_SECRET_NAME} *= *`{_BARE}`", _is_value),
    # getenv("NAME", "…"), NAME || "…"
    Rule(rf"""(?i){_SECRET_NAME}(?:["'] *,|["']?[)\]]? *(?:\|\||\?\?|\?:| or )) *{_QUOTED}""", _is_random),
    Rule(rf"(?i)(?:{_SECRET_NAME}|key|bearer)\({_QUOTED}", _is_unlike_a_name),  # ApiKey("…")
    # setPassword("…"), define("DB_PASSWORD", "…")
    Rule(
        rf"""(?i)(?:(?:set|with)_?\w*{_SECRET_NAME}\(|define[ (]+["']?\w*{_SECRET_NAME}["']?,?) *{_QUOTED}""", _is_value
    ),
    # auth=("kim", "…"), login("kim", "…")
    Rule(rf"""(?i)(?:auth\w*|login|credentials?|connect\w*)[=: ]*[(\[][^()\n]*?["'], *{_QUOTED} *[)\]]""", _is_random),
    # SQL: IDENTIFIED BY '…', CREATE USER kim PASSWORD '…'
    Rule(rf"(?i)identified (?:with \w+ )?by +{_QUOTED}", _is_value),
    Rule(rf"(?i)(?:create|alter) (?:user|role) [^\n;]*?password +{_QUOTED}", _is_value),
    Rule(rf"\b(?:machine|login) +\S+\s+login +\S+\s+password +{_BARE}", _is_value),  # .netrc
    # No sign between the two: `--api-token …`, `requirepass …`, `ENV API_TOKEN …`, `| token | … |`
    Rule(
        rf"""(?:(?i:--[\w-]*{_SECRET_NAME}|{_PASSWORD}|requirepass|masterauth|-pass)|_(?:TOKEN|SECRET|KEY))"""
        rf"""(?:[ \t]+(?:\| +)?|</t[dh]>\s*<td>|&gt;)["'`]?{_LATIN}""",
        _is_random,
    ),
    Rule(rf"""(?i)(?:{_SECRET_NAME}|{_HINT})[*`]* +(?:\| +)?["'`]?{_LATIN_MIXED}""", _is_unlike_a_name),
)

# "is" and "for" in the languages of the names above.
_VERB = (
    r"(?: (?:is|was|ist|lautet|est|es|é|è|är|er|jest|je|là|adalah|это|[—–=-]|[-=]>):? +|'s +"
    r"| ?(?:是|为|為|は|는|은)[:： ]*)"
)
_FOR = r" (?:for|of|to|on|in|für|von|pour|para|per|voor|dla|d[aeiou]l?|для|от)"
_PROSE_RULES = (
    # my password is …
    Rule(rf"""(?i)(?:{_SECRET_NAME}{_VERB}|password to +)(?:now +)?["'`“„«「* ]*{_LATIN}""", _is_random),
    # the password for the staging server is …
    Rule(rf"""(?i){_PASSWORD}(?:{_FOR})?(?: \S+){{1,4}}?(?:{_VERB}| ?[:=] +)["'`]?{_LATIN_MIXED}""", _is_random_word),
    Rule(r"\bPIN(?: is|:| ?=) *(?P<secret>\d{4,8})\b"),
    # the key for the staging server is …
    Rule(
        rf"""(?i)(?:{_SECRET_NAME}|{_HINT})(?:{_FOR}(?: \S+)+?| \w+)??"""
        rf"""(?:{_VERB}| to +| ?: +)[*`"'“„«「 ]*{_LATIN_MIXED}""",
        _is_unlike_a_name,
    ),
)

# For each program, what stands before the argument that is a secret: `redis-cli -a …`, `curl -u kim:…`
_BEFORE_SECRET = {
    r"(?:redis|valkey|keydb)-(?:cli|benchmark)": r" (?:-a|(?i:auth)) +",
    r"mysql\w*|mariadb[\w-]*|7z[az]?|(?:un)?rar": r" -p",
    r"mongo\w*|cqlsh|cypher-shell|twine|rabbitmqadmin|useradd|usermod|\w+-keychain": r" -p +",
    r"(?:docker|podman|registry|az|oc|cf) login": r" -p +",
    r"snmp[a-z]+": r" -[AXc] +",
    r"nuget push": r" -k +",
    r"vercel": r" -t +",
    r"\w*freerdp\d?": r" /p:",
    r"sqlcmd|bcp|mosquitto_[ps]ub|ipmitool|(?:un)?zip": r" -P +",
    r"ldap[a-z]+|(?:add|set)-(?:generic|internet)-password": r" -w +",
    r"ssh-keygen": r" -[NP] +",
    r"openssl (?:enc|aes\S*)": r" -k +",
    r"openssl": r" -pass\w* +pass:",
    r"keytool|jarsigner|apksigner": r"(?:(?:store|key)pass +|pass:)",
    r"curl|etcdctl": r""" (?:-[uU] *|--(?:proxy-)?user[ =]+)["']?[^\s:]*:""",
    r"https?|xh": r" (?:-a|--auth)[ =][^\s:]*:",
    r"lftp": r" -u +[^\s,]*,",
    r"smbclient|rpcclient": r" -U *[^\s%]*%",
    r"sqlplus|expdp|impdp": r" \w+/",
    r"htpasswd +-[a-zA-Z]*n[a-zA-Z]*": r" \w+ +",
    r"htpasswd +-[a-mo-zA-Z]*b[a-mo-zA-Z]*": r" [^\s-]\S* +\w+ +",
    r"rabbitmqctl": r" (?:add_user|change_password) +\S+ +",
    r"mc alias set": r" https?://\S+ +\S+ +",
    r"user-secrets set|doppler secrets set": r" [^\s=-]+ +",
    r"secrets? (?:set|create|put|add)|(?:create|put|update)-secret|put-parameter": (
        r" (?:-b|--body|--value|--secret-string)[ =]+"
    ),
}
# A command that reads a secret from standard input: `--password-stdin`, `chpasswd`
_TAKES_A_SECRET = (
    r"(?:--[\w-]*(?:password|passphrase|token)-(?:stdin|fd)|--with-token|--stdin\b|chpasswd|sudo -k?S"
    r"|secrets? (?:set|put|create|add|versions add)|env add|\w login -)"
)
_COMMAND_RULES = (
    *(
        Rule(rf"\b(?:{name})(?: {_LATER})??{before}(?P<secret>{_ARGUMENT})", _is_argument)
        for name, before in _BEFORE_SECRET.items()
    ),
    Rule(rf"\b(?:sshpass +-p *|(?i:ConvertTo-SecureString +(?:-String +)?))(?P<secret>{_ARGUMENT})", _is_argument),
    # npm config set _authToken …
    Rule(rf"\bconfig(?:ure)? (?:set|add-)[\w .:/@-]*(?i:{_SECRET_NAME}) +(?P<secret>{_ARGUMENT})", _is_argument),
    # net user kim …
    Rule(rf"""\b(?:login|net user \w+) +["']?{_BARE}""", _is_unlike_a_name),
    # Any program's `-u kim --password …`, and `-u kim -p …`
    Rule(rf"\w +-[\w-]+(?: \S+)? --?[\w-]*password[ =](?P<secret>{_ARGUMENT})", _is_argument),
    Rule(rf""" (?:-[uU]|--user(?:name)?)[ =]{_LATER} -[pPw] *["']?{_BARE}""", _is_unlike_a_name),
    # kubectl create secret generic db --from-literal=name=…
    Rule(rf"""--from-literal[= ]["']?[\w.-]+=(?P<secret>{_ARGUMENT})""", _is_argument),
    # fly secrets set A=… B=…
    Rule(
        rf"""\b(?:secrets? set|config:set|kv put|vault write) {_LATER}\b\w+="""
        rf"""(?P<secret>{_ARGUMENT}(?: +\w+={_ARGUMENT})*)""",
        _is_argument,
    ),
    # echo … | docker login --password-stdin
    Rule(
        rf"""\b(?:echo|printf)(?: +-\w+| +["']?%s(?:\\n)?["']?)* +(?P<secret>{_ARGUMENT})"""
        rf""" *\|{_LATER}{_TAKES_A_SECRET}""",
        _is_argument,
    ),
    # docker login --password-stdin <<< …
    Rule(rf"{_TAKES_A_SECRET}{_LATER}<<< *(?P<secret>{_ARGUMENT})", _is_argument),
    # echo NAME=… >> .env, where it is quoted in a message
    Rule(
        r"""\becho +["']?\w+=(?P<secret>[^\n"'>]*[^\s"'>])["']? *>>? *(?:\S*/)?\.env(?:\.local)?(?:[\s`]|$)""",
        _is_value,
    ),
)

# A run of letters and digits that stands alone, so is no part of a path, an address or a longer name.
_LONE_RUN = re.compile(r"(?<![\w/+.\\-])(?![a-z]++\b)[A-Za-z0-9]{12,64}+(?![\w/+(-]|\.\w)", re.ASCII)
_MENTION = re.compile(rf"(?i){_SECRET_NAME}|\b(?:creds|login|jwt|zugangsdaten|log in|sign in)\b")


def generated_values_near_names(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each plainly generated value on a line that mentions a password, secret or token."""
    line_end, is_named = 0, False
    for run in _LONE_RUN.finditer(text):
        if _is_generated(run[0]):
            if run.start() >= line_end:
                newline = text.find("\n", run.end())
                line_end = newline if newline >= 0 else len(text)
                is_named = bool(_MENTION.search(text, text.rfind("\n", 0, run.start()) + 1, line_end))
            if is_named:
                yield run.span()


def rule_groups() -> list[tuple[Rule, ...]]:
    """Return all the rules, in groups. One automaton for all of them outgrows its memory, and is ten times slower."""
    library_rules = [Rule(pattern, _is_not_a_hash) for pattern in library_patterns.load()]
    return [(*library_rules, *_GENERAL_RULES), _NAME_VALUE_RULES, _PROSE_RULES, _COMMAND_RULES]
