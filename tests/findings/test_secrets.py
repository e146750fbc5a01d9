"""Every fake secret is put together here, so that a scanner finds none in the repository."""

import base64
import hashlib
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from podium.findings.secrets import mask, secrets_in


def noise(length, seed=0):
    encoded = base64.b64encode(hashlib.shake_128(str(seed).encode()).digest(2 * length)).decode()
    return "".join(filter(str.isalnum, encoded))[:length]


VALUE = "hunter" + "2x"
BEGIN, END = (f"-----{word} RSA PRIVATE" + " KEY-----" for word in ("BEGIN", "END"))
BODY = [noise(64, 1), noise(30, 2) + "+/" + noise(32, 3), noise(6, 4) + "=="]


@pytest.mark.parametrize(
    ("prefix", "rest"),
    [
        ("AKIA", noise(16).upper()),
        ("ghp_", noise(36)),
        ("github_pat_", noise(22) + "_" + noise(59)),
        ("glpat-", noise(20)),
        ("xoxb-", "1234567890-" + noise(24)),
        ("sk_live_", noise(24)),
        ("AIza", noise(35)),
        ("sk-", noise(48)),
        ("sk-proj-", noise(80)),
        ("sk-ant-", "api03-" + noise(90)),
        ("npm_", noise(36)),
        ("pypi-", "AgE" + noise(70)),
        ("SG.", noise(22) + "." + noise(43)),
        ("https://hooks.slack.com/" + "services/", "T0123/B0123/" + noise(24)),
        ("", "eyJ" + noise(20) + ".eyJ" + noise(30) + "." + noise(43)),
    ],
    ids=lambda part: part[:6],
)
@pytest.mark.parametrize("text", ["It uses {}, twice.", 'api_key = "{}"', "Authorization: Bearer {}", "a\\n={}"])
def test_token_keeps_only_its_public_prefix(prefix, rest, text):
    masked = mask(text.format(prefix + rest))
    assert masked == text.format(prefix + "****") == mask(masked)
    assert prefix + rest in secrets_in(text.format(prefix + rest))


ASSIGNMENTS = [
    ("a.py", 'password = "§"'),
    ("a.py", "DB_PASSWORD: str = '§'"),
    ("a.py", 'connect(user="me", passwd=b"§")'),
    ("a.py", 'config["SECRET_KEY"] = "§"'),
    ("a.py", 'SECRET_KEY = (\n    "§"\n)'),
    ("a.py", 'os.environ.get("X_SECRET", "§")'),
    ("a.py", 'os.getenv("X_TOKEN", default="§")'),
    ("a.py", 'os.getenv("X_TOKEN") or "§"'),
    ("a.py", 'if password == "§":'),
    ("a.py", 'token = "§"'),
    ("a.py", 'dsn = "host=db password=§ user=me"'),
    ("a.js", 'const t = process.env.X_TOKEN || "§";'),
    ("a.ts", "const clientSecret = `§`;"),
    ("a.go", 'apiKey := "§"'),
    ("a.go", 'const password string = "§"'),
    ("a.php", "'password' => '§',"),
    ("A.java", 'if (password.equals("§"))'),
    ("a.c", '#define API_KEY "§"'),
    ("a.json", '{"user":"me","private_key":"§"}'),
    ("a.json", r'"{\"password\": \"§\"}"'),
    ("a.xml", "<password>§</password>"),
    ("a.yml", "db:\n  password: § # old\r\n"),
    ("a.yml", "  - POSTGRES_PASSWORD=§"),
    ("a.toml", 'api-key = "§"'),
    ("a.sh", "export API_TOKEN=§"),
    ("a.sh", "PGPASSWORD=§ psql"),
    ("a.sh", 'p="${DB_PASSWORD:-§}"'),
    ("a.sh", "run --password=§ --fast"),
    ("a.sh", "curl -u me" + ":§ localhost"),
    (".env", "DB_PASS=§"),
    ("", "postgres://me" + ":§@db/app"),
    ("", "https://host/a?token=§&b=1"),
    ("", "Authorization: Token §"),
    ("", "İİ `password = '§'` is hard-coded"),
]


@pytest.mark.parametrize(("path", "text"), ASSIGNMENTS)
def test_value_is_hidden_in_its_file_and_in_a_quote_without_a_path(path, text):
    for name in (path, ""):
        assert secrets_in(text.replace("§", VALUE), name) == {VALUE}
        assert mask(text.replace("§", VALUE), path=name) == text.replace("§", "****")
        assert not secrets_in(text.replace("§", "****"), name)


ORDINARY = [
    "token = get_token()",
    "password: str",
    "password: SecretStr",
    "def login(password: str, token: Token2 = None):",
    "connect(password=password, token=self.token2)",
    'token_type = "bearer"',
    'PASSWORD_FIELD = "password"',
    'ACCESS_TOKEN = "access_token"',
    'secret = os.environ["SECRET"]',
    'password = input("Password: ") + "abc"',
    'fields = ("password", "email")',
    'kind = hidden ? "password" : "text"',
    'labels = {"password": "Enter your password"}',
    "TOKEN=${TOKEN}",
    "password: ${{ secrets.PASSWORD }}",
    "max_tokens: 4096",
    'if token == "lparen" or next_token == "EOF":',
    'api_key = "<your key>"',
    'api_key = "your-api-key"',
    'password = ""',
    "token: Uint8Array",
    "check(password=password1)",
    'typeof password === "function"',
    "the token: it expires",
    "Bearer tokens and Basic authentication",
    "postgres://user" + ":password@host/db and http://localhost:8080/a@b",
    f'"integrity": "sha512-{noise(86)}=="',
    f'if line == "{BEGIN}":\n    return parse(line)',
]


@pytest.mark.parametrize("path", ["", "a.py"])
@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_prose_stay(text, path):
    assert mask(text, path=path) == text


@pytest.mark.parametrize("joint", ["\n", "\r\n", "\n+", "\n-", "\n     ", "\\n", '\\n" +\n  "', "\n# ", "\n  12\t"])
def test_private_key_loses_its_body(joint):
    text = joint.join(["key:", BEGIN, *BODY, END, "next"])
    assert mask(text) == joint.join(["key:", BEGIN, "****", "****", "****", END, "next"])
    assert secrets_in(text) == set(BODY)


def test_half_a_private_key_is_hidden():
    assert secrets_in("\n".join([BEGIN, *BODY[:2], "is committed"])) == set(BODY[:2])
    assert secrets_in("\n+".join(["@@ -1 +1 @@", *BODY, END])) == set(BODY)


def test_long_value_is_hidden_to_its_end():
    assert mask(f"API_TOKEN={noise(900)}\nOTHER={noise(900, 1)}", path=".env") == "API_TOKEN=****\nOTHER=****"


@pytest.mark.parametrize(
    ("path", "text", "value"),
    [
        ("a.py", 'SECRET_KEY = "{}"', "dev-secret-key"),
        ("a.py", 'password = "{}"', "mypassword"),
        ("a.py", 'password = "{}"', "P@ss w0rd!"),
        (".env", "PASSWORD={}", "!abc123x"),
        ("a.yml", "password: {}", "abc(123x"),
    ],
)
def test_value_that_looks_like_a_name_or_like_code_is_hidden(path, text, value):
    assert mask(text.format(value), path=path) == text.format("****")


def test_basic_credentials_are_hidden():
    assert mask("Basic " + base64.b64encode(b"me:pw").decode()) == "Basic ****"


def test_strong_value_is_hidden_everywhere_and_a_weak_one_only_by_its_name():
    assert mask(f'password = "{VALUE}"\nrun("-p{VALUE}")') == 'password = "****"\nrun("-p****")'
    assert mask('password = "admin"\nrole = "admin"') == 'password = "****"\nrole = "admin"'
    assert mask('password = "password"') == 'password = "****"'
    assert mask("The admin page has the password `admin`", {"admin"}) == "The admin page has the password `****`"


@pytest.mark.parametrize("others", [0, 3000])
@pytest.mark.parametrize("indent", ["", " ", "  "])
def test_known_values_are_hidden_wherever_they_are(others, indent):
    known = {VALUE, "a1b2c3", "ghp_" + noise(36), "", "*", "one1line\ntwo2line", *(noise(20, n) for n in range(others))}
    text = f"{indent}{VALUE} xa1b2c3x {'ghp_' + noise(36)} one1line\ntwo2line"
    assert mask(text, known) == f"{indent}**** x****x ghp_**** ****\n****"


def test_file_of_secrets_is_masked_more_eagerly_also_in_a_diff():
    lines = f"+PORT=8080\n+HOST=localhost\n+MAILER={noise(24)}\n"
    assert not secrets_in(lines, "notes.txt")
    assert secrets_in(lines, ".env") == {noise(24)}
    assert secrets_in(f"diff --git a/.env b/.env\n{lines}+++ b/a.py\n+SUM={noise(24, 1)}") == {noise(24)}
    assert mask("machine a login me password plain", path=".netrc") == "machine a login me password ****"


FRAGMENTS = [*(text for _, text in ASSIGNMENTS), *ORDINARY, *BODY, BEGIN, END, "§", *"\n\r \"'\\*=:"]


@given(st.lists(st.sampled_from(FRAGMENTS)), st.sampled_from(["", "a.py", "a.yml", ".env"]), st.sets(st.text()))
def test_masking_keeps_the_lines_and_is_idempotent(fragments, path, known):
    text = "".join(fragments).replace("§", VALUE)
    masked = mask(text, known, path)
    assert masked.count("\n") == text.count("\n")
    assert mask(masked, known, path) == masked


@pytest.mark.parametrize("path", ["", ".env"])
@pytest.mark.parametrize(
    "unit", ["a", " ", "password=", 'token="', "token=a(", "eyJ", "-eyJ", "://a:", "sk-", "bearer ", "a=", BEGIN, END]
)
def test_a_megabyte_on_one_line_takes_no_quadratic_time(unit, path):
    started = time.process_time()
    mask(unit * (1_000_000 // len(unit)), path=path)
    assert time.process_time() - started < 10
