"""Speed of the sensitive-text filter, and a check that its time is linear: `python benchmarks/sensitive_text.py`."""

import random
import sys
import time
import unicodedata
from collections.abc import Callable

from ai_workspace.sensitive import find_sensitive, mask_all, mask_document

SMALL, GROWTH = 25_000, 8
# Linear time gives GROWTH and quadratic time its square.
WORST_RATIO = 2 * GROWTH

ENGLISH = (
    "The committee reviewed the supplier's proposal on 15 March and agreed to a budget of 1,250,000 dollars. Delivery "
    "is planned in three stages, and the key risk is the migration of the old records. Each stage ends with a report "
    "that the owner signs before the next one starts.\n"
)
KOREAN = (
    "위원회는 3월 15일 공급사의 제안서를 검토하고 예산 12억 5천만 원을 승인했다. 납품은 세 단계로 진행하며, "
    "기존 자료의 이전이 가장 큰 위험이다. 각 단계가 끝나면 일정을 지키고 있는지 보고서로 확인한다.\n"
)
CODE = (
    "def refresh(request: Request, password: str) -> Response:\n    token = request.headers.get('Authorization')\n"
    "    for key, value in sorted(settings.items()):\n        log.debug('%s=%s', key, value)\n    return ok(token)\n"
)
NOTES = (
    "Use PostgreSQL 17 for the ledger; the fix is in src/app/main.py",
    "배포는 금요일로 미루고 토큰 만료를 30분으로 줄인다",
)
REPEATED = (
    *("a", "0", " ", "\n", "@", "\\", "/", "0 ", "0-", "1234 ", "+1 ", "a.", "a@", "a@a.", "a@a.com ", "://", "://a:"),
    *("eyJ", "eyJaaaaaaaaa.", "sk-", "sk-a-", "hf_", "AKIA", "glpat-", "SG.", "token=", "api_key=", "secret:a"),
    *("password", "password=", "password is ", 'password="', "password for a ", "pw ", "비밀번호는 ", "키", "bearer "),
    *(
        "curl ",
        "mysql ",
        "sig=",
        "&sig=a",
        "session=",
        "id,password\n",
        "password,",
        "/home/",
        "/home/a",
        "GET /home/a/",
    ),
    *(
        "=/home/a",
        "C:\\Users\\",
        "D:\\",
        "\\\\a",
        "-----BEGIN PRIVATE" + " KEY-----",
        "4111 ",
        "900101-",
        "card ",
        "tel 1",
    ),
    *("token=aa-aa-aa-aa-aa-aa-aa!", 'token="a', "PASSWORD=", "API_KEY=", "Bearer aa-", "authorization=a"),
    *("a / ", "a1!a1! root ", "echo a", "zip ", "net use ", "htpasswd -b ", "sqlplus a/", "locked with "),
    *("id | pw\n", "id | pw\n\n", "pw | a1234 | ", 'id,pw,"\n",', "root a1 ", "otp ", "주민번호 | ", "backup code "),
    *("4111111111111111 ", "\u1100\u1161", "\u1161\u11a8", "\u200b", "０"),
)


def table() -> str:
    chance = random.Random(0)
    return "".join(
        f"2026-03-{row % 28 + 1:02}\t부품 {row}\t{chance.randrange(10**10)}\t{chance.randrange(10**7):,}\t0.{row}\n"
        for row in range(2000)
    )


def identifiers() -> str:
    chance = random.Random(0)
    return "".join(f"2026-03-15\t{chance.randrange(10**15, 10**16)}\tShipped\t12,000\n" for _ in range(2000))


def stretched(unit: str, length: int) -> str:
    return (unit * (length // len(unit) + 1))[:length]


def seconds(function: Callable[[str], object], text: str, calls: int = 1) -> float:
    """Processor time of one call, as the best of three tries."""
    tries = []
    for _ in range(3):
        start = time.process_time()
        for _ in range(calls):
            function(text)
        tries.append((time.process_time() - start) / calls)
    return min(tries)


def main() -> int:
    for note in NOTES:
        print(f"find_sensitive, note of {len(note)} characters: {seconds(find_sensitive, note, 2000) * 1e6:.0f} µs")
    print(f"find_sensitive, 16,000 characters of code: {seconds(find_sensitive, stretched(CODE, 16_000)) * 1e3:.1f} ms")

    documents = {
        "English": ENGLISH,
        "Korean": KOREAN,
        "Korean, NFD": unicodedata.normalize("NFD", KOREAN),
        "table": table(),
        "table of 16-digit numbers": identifiers(),
        "code": CODE,
    }
    for name, unit in documents.items():
        text = stretched(unit, 10_000_000)
        print(f"mask_document, {name}: {len(text.encode()) / seconds(mask_document, text) / 1e6:.0f} MB/s")

    growth = []
    for unit in (*documents.values(), *REPEATED):
        small = seconds(mask_all, stretched(unit, SMALL), calls=2)
        large = seconds(mask_all, stretched(unit, SMALL * GROWTH))
        growth.append((large / small, large / (SMALL * GROWTH), unit[:20]))
    ratio, _, unit = max(growth)
    median = sorted(growth)[len(growth) // 2][0]
    print(f"mask_all, {GROWTH} times the text, {len(growth)} inputs: median {median:.1f}, worst {ratio:.1f} ({unit!r})")
    for _, cost, unit in sorted(growth, key=lambda row: -row[1])[:3]:
        print(f"slowest input {unit!r}: {cost * 1e6:.1f} µs a character")
    return int(ratio > WORST_RATIO)


if __name__ == "__main__":
    sys.exit(main())
