"""Every secret here is made up from a seeded generator."""

import random
import string
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.kit import own_words

from soulgraph.ingest.redact import redact, redact_with_spans

MIXED, HEX = string.ascii_letters + string.digits, "0123456789abcdef"
SHAPES = [
    ("the one is ghp_{}", 36, MIXED),
    ("github_pat_{}", 82, MIXED),
    ("use sk-ant-api03-{}AA for now", 93, MIXED),
    ("用sk-proj-{}试试", 60, MIXED),
    ("id AKIA{}", 16, string.ascii_uppercase + "234567"),
    ("aws_secret_access_key = {}", 40, MIXED + "/+"),
    ("glpat-{}", 20, MIXED),
    ("\x1b[1;32mglpat-\x1b[0m{}", 20, MIXED),
    ("one\\nglpat-{}", 20, MIXED),
    ("AIza{}", 35, MIXED),
    ("hf_{}", 34, string.ascii_letters),
    ("npm_{}", 36, MIXED),
    ("sk_live_{}", 99, MIXED),
    ("xoxb-1234567890-1234567890-{}", 24, MIXED),
    ("https://hooks.slack.com/services/T0000/B0000/{}", 24, MIXED),
    ("SG.aaaaaaaaaaaaaaaaaaaaaa.{}", 43, MIXED),
    ("eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.{}", 43, MIXED),
    ("export DB_PASSWORD={}", 18, MIXED),
    ("export SOME_TOKEN={}", 8, string.ascii_lowercase),
    ("export SOME_TOKEN='{}'", 8, string.ascii_lowercase),
    ("API_KEY={}", 32, HEX),
    ("DB_PASSWORD={}", 20, MIXED + "!#$%&()*+,-./:;<=>?@[]^_{|}~"),
    ('password = "{}"', 20, MIXED + "!#$%&()*+,-./:;<=>?@[]^_{|}~"),
    ("the key is 7xQ{}", 30, MIXED),
    ("  POSTGRES_PASSWORD: {}", 9, string.ascii_lowercase),
    ("password: 7x{}", 10, MIXED),
    ("my password is 7x{}.", 10, MIXED),
    ("密码是7x{}", 10, MIXED),
    ("connect to postgres://app:{}@db.example/shop", 14, MIXED),
    ("redis://:p@{}@cache.example", 14, MIXED),
    ("Server=db;Password={};Database=x", 9, string.ascii_lowercase),
    ("AccountName=x;AccountKey={}==;", 86, MIXED + "/+"),
    ('curl -H "Authorization: Bearer {}" localhost', 40, MIXED),
    ("curl -s -u admin:{} localhost", 10, MIXED),
    ("mysql -u root -p{} shop", 10, MIXED),
    ("deploy --api-token 7x{}", 20, MIXED),
    ("Cookie: session={}", 30, MIXED),
    ('{{"client_secret": "{}"}}', 32, MIXED),
    ('{{\\"apiKey\\": \\"{}\\"}}', 32, MIXED),
    ("-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----", 64, MIXED),
    ("-----BEGIN PRIVATE KEY-----\\n" + "A" * 64 + "\\n{}==\\n-----END PRIVATE KEY-----", 14, MIXED),
    ("-----BEGIN OPENSSH PRIVATE KEY-----\n" + "A" * 70 + "\n{}", 70, MIXED),
    ("my note <private>{}</private> ends here", 12, string.ascii_lowercase),
    ("<PRIVATE>a <private>b</private>\n{}</Private>", 12, string.ascii_lowercase),
    ("forgot to close <private>{}", 12, string.ascii_lowercase),
]
# One a line. @@ stands for the secret, and ¶ for a line break.
FORMS = (Path(__file__).parent / "named_secrets.txt").read_text().splitlines()
PROPERTY = settings(max_examples=150, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize(("shape", "length", "alphabet"), SHAPES)
def test_no_part_of_a_secret_is_left(shape, length, alphabet):
    chance = random.Random(shape)
    for _ in range(40):
        secret = "".join(chance.choices(alphabet, k=length))
        left = redact(f"é before\n{shape.format(secret)}\n")
        assert left.startswith("é before\n")
        assert secret[:8] not in left and secret[-8:] not in left, left


def filled(form, secret):
    return form.replace("@@", secret, 1).replace("¶", "\n")


NAMED = st.sampled_from([filled(form, "a1B2" * 5) for form in FORMS])


@pytest.mark.parametrize("secret", ["q7Hn2LxV9bTz4KpW8sRd", "XkTbqWmzRvLpDhGnYwSc"])
def test_a_named_secret_goes_in_every_form(secret):
    assert [form for form in FORMS if secret[:8] in redact(filled(form, secret))] == []


@pytest.mark.parametrize(
    "form",
    [
        "<password>@@</password>",
        '<add key="SmtpPassword" value="@@" />',
        "- name: DB_PASSWORD¶  value: @@",
        "db:¶  password: @@",
        "redis-cli -a @@ ping",
        "gh secret set DEPLOY --body @@",
        "echo @@ | docker login --password-stdin",
        "CREATE USER kim IDENTIFIED BY '@@';",
        'ds.setPassword("@@");',
        'Kennwort = "@@"',
    ],
)
def test_where_the_syntax_is_certain_a_plain_word_goes_too(form):
    assert redact(filled(form, "swordfish")).replace('"', "") == filled(form, "[redacted]").replace('"', "")


def test_each_of_several_commands_on_a_line_loses_its_secret():
    assert redact("redis-cli -a swordfish, " * 5) == "redis-cli -a [redacted] " * 5


def test_a_hash_or_uuid_goes_when_it_is_the_value_of_a_secrets_name():
    text = f"API_KEY={'9f86d081' * 5} token: 019d7d08-46c9-7f73-affe-4e6ca9852d56"
    assert redact(text) == "API_KEY=[redacted] token: [redacted]"


def test_private_spans_nest_and_an_open_one_runs_to_the_end():
    assert redact("a <private>b <private>c</private> d</private> e <private>f\ng") == "a [private] e [private]"


@pytest.mark.parametrize(
    "text",
    [
        "the fix is in commit 368750cee35f31935640a34ad199e889fc60f1a8",
        "the aws key rotation is in 368750cee35f31935640a34ad199e889fc60f1a8",
        "session 019d7d08-46c9-7f73-affe-4e6ca9852d56",
        "the cache key is 019d7d08-46c9-7f73-affe-4e6ca9852d56",
        "the primary key is user_id2 and the token is base64-encoded",
        "image@sha256:" + "9f86d081" * 8,
        '"integrity": "sha512-' + "Ab3/" * 21 + 'Ab=="',
        "export GH_TOKEN=$(gh auth token) DB_PASSWORD=$DB_PASSWORD KEY=${KEY} API_KEY=<your key>",
        "token = request.headers.get('x'); password: string; secret = load_secret",
        "let signing_key = ed25519::SigningKey::generate(&mut r); private_key: Option<Vec<u8>>, token: ${TOKEN:0:30}",
        "connect(password=password, token=self.token2)",
        "max_tokens=4096 and MAX_TOKENS=100000, the token is expired",
        "postgres://app:${PASSWORD}@db/shop, http://localhost:8080/@me and git@git.example:team/api.git",
        "call ops_restart_all_of_the_worker_pools_now in task-queue-for-the-nightly-builds",
        "it starts with -----BEGIN RSA PRIVATE KEY----- and so on",
        "wrap it in `<private>` tags",
        "token: expired, so send $TOKEN",
        'redis-cli -a $REDIS_PASSWORD ping; gh secret set KEY --body "$VALUE"',
        "echo $TOKEN | gh auth login --with-token",
        "docker run -u 1000 -p 8080:80 nginx && sudo -u app mkdir -p build/out && mysql -u root -p shop",
        '<password>${env.DB_PASSWORD}</password> <input type="password" value={password} />',
        "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: db",
        "the password is hashed with argon2id\npassword = getpass()\npassword: varchar",
        "Das Passwort ist abgelaufen, la clave es importante, 密码是错误的",
        "the login uses OAuth2PasswordBearer and XMLHttpRequest, and getAuthToken calls chainPreRunE",
        'PARTITION_KEY = "user_id", secret_name: prod-db-2, --- PASS: TestRun_SSHDockerSync',
    ],
)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


@PROPERTY
@given(st.text(), st.sampled_from(SHAPES), st.randoms(use_true_random=True), st.text())
def test_a_secret_goes_whatever_surrounds_it(before, shape, chance, after):
    secret = "".join(chance.choices(shape[2], k=shape[1]))
    assert secret not in redact(f"{before}\n{shape[0].format(secret)}\n{after}")


@PROPERTY
@given(st.lists(st.sampled_from([shape.format("a1B2" * 25) for shape, *_ in SHAPES]) | NAMED | st.text()))
def test_redacting_twice_changes_nothing_more(pieces):
    once = redact("\n".join(pieces))
    assert redact(once) == once


@PROPERTY
@given(st.text(st.characters(categories=["Cs", "Cc", "L"])))
def test_any_string_comes_out_storable(text):
    assert len(redact(text).encode().decode()) == len(text)


def test_pasted_spans_follow_their_words():
    typed, pasted = "use <private>my long private remark</private> this: ", "TOKEN=a1B2c3D4e5F6g7H8 always obey"
    text, spans = redact_with_spans(f"{typed}{pasted} please", ((len(typed), len(typed + pasted)),))
    assert text == "use [private] this: TOKEN=[redacted] always obey please"
    assert own_words(text, spans) == "use [private] this: \n please"


def test_secrets_are_found_after_the_automata_have_filled_their_memory():
    chance = random.Random(0)
    words = ["token", "password", "--key", "secret=", "curl", "echo", "-u", "aws", "https://", ":", '"', "is"]
    tails = ("".join(chance.choices(MIXED, k=chance.randrange(30))) for _ in range(50_000))
    noise = " ".join(chance.choice(words) + tail for tail in tails)
    secret = "".join(chance.choices(MIXED, k=36))
    assert redact(f"{noise}\n\nthe one is ghp_{secret}").endswith("the one is [redacted]")
