"""Generated project histories in Korean and English, each with the truth that a briefing should show.

All projects draw on one small vocabulary, so no single word gives a project away.
"""

import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import product

_TOOLS = """PostgreSQL SQLite Redis Kafka RabbitMQ Nginx Caddy Terraform Ansible Docker Podman React Svelte Vue Django
FastAPI Flask Celery Airflow Grafana Prometheus Loki Sentry Keycloak Stripe Toss Twilio MinIO ClickHouse DuckDB Parquet
Protobuf GraphQL gRPC Playwright Figma Notion Jira Memcached Elasticsearch"""
_PARTS = """invoice:청구서 checkout:결제 login:로그인 search:검색 report:보고서 inventory:재고 shipping:배송 refund:환불
coupon:쿠폰 review:리뷰 calendar:일정 contract:계약서 quotation:견적서 payroll:급여 attendance:근태 booking:예약
member:회원 notification:알림 upload:업로드 audit:감사 tax:세금 catalogue:상품 survey:설문 ticket:문의 subscription:구독
ledger:장부 warehouse:창고 newsletter:소식지 onboarding:온보딩 ranking:순위"""
_ASPECTS = """cache:캐시 queue:대기열 export:내보내기 dashboard:대시보드 backup:백업 migration:이전작업 schema:스키마
monitor:모니터링 pipeline:파이프라인 template:템플릿 permission:권한 index:색인 scheduler:스케줄러 webhook:웹훅
validator:검증기 archive:보관소 gateway:게이트웨이 form:양식 importer:가져오기 log:로그"""
_REASONS = """it is cheaper:비용이 적게 들어서|the team knows it:팀이 익숙해서|it is faster under load:부하에 강해서|\
the customer asked for it:고객이 요청해서|it is easier to run:운영이 쉬워서|the licence fits:라이선스가 맞아서"""
_ADJECTIVES = (
    "amber bold calm dark eager fair grand hazy iron jade keen lunar misty noble olive polar quiet rapid solar tidal"
)
_NOUNS = "anchor badger canyon delta ember falcon glacier harbor island juniper kestrel lagoon meadow nebula orchard"
_KOREAN_ADJECTIVES = (
    "푸른 붉은 하얀 밝은 깊은 넓은 맑은 높은 작은 빠른 고운 굳센 새벽 노을 은빛 금빛 여름 겨울 가을 봄날"
)
_KOREAN_NOUNS = "바다 하늘 구름 나무 바람 강물 언덕 등대 고래 사슴 단풍 이슬 모래 호수 들판"

TOOLS = _TOOLS.split()
PARTS, ASPECTS = ([tuple(pair.split(":")) for pair in text.split()] for text in (_PARTS, _ASPECTS))
REASONS = [tuple(pair.split(":")) for pair in _REASONS.split("|")]
AGENTS = ("codex", "claude-code", "chatgpt")

_FORMS = {
    "decisions": (
        "Use {tool} for the {part} {aspect}, because {reason}",
        "{part} {aspect}에는 {tool}를 쓰기로 했다. {reason}",
    ),
    "todo": ("Test the {part} {aspect} against {tool}", "{tool} 환경에서 {part} {aspect} 테스트하기"),
    "status": ("The {part} {aspect} now runs on {tool}", "{part} {aspect}의 {tool} 적용을 마쳤다"),
    "failed_approaches": ("{tool} lost data in the {part} {aspect}", "{part} {aspect}에서 {tool}는 데이터를 잃었다"),
}
_QUESTIONS = (
    ("why did we pick {tool} for {part} {aspect}s?", "{part} {aspect}는 왜 {tool}로 정했지?"),
    ("what happened with {tool} and the {aspect} of {part}s", "예전에 {tool} {part}{aspect} 얘기한것찾아봐"),
    ("{part} {aspect} {tool}", "{part}의 {aspect}를 {tool}로 한 이유가 뭐야"),
)
_RESUMING = (
    ("where did we leave off on {}?", "catch me up on {}", "{}"),
    ("{} 어디까지 했지?", "지난번에 {} 이어서 하자", "{}"),
)


@dataclass
class History:
    name: str
    korean: bool
    random: random.Random
    # What holds now, oldest first, and the words that each text was made of.
    truth: dict[str, list[str]] = field(default_factory=lambda: {name: [] for name in _FORMS})
    facts: list[tuple[str, str, str]] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)

    def next_note(self, closing: float = 0.0) -> dict[str, object]:
        """Arguments for workspace_remember: three lines, and with the chance `closing` a reversal and a completion."""
        lists = {name: [self._line(name)] for name in ("status", "decisions", "todo")}
        if closing and self.random.random() < 0.15:
            lists["failed_approaches"] = [self._line("failed_approaches")]
        if closing and self.truth["todo"] and self.random.random() < 0.2:
            lists["todo"].append(self.random.choice(self.truth["todo"]))
        closed = {}
        for name, argument, chance in (("decisions", "replaces", closing / 2), ("todo", "done", closing)):
            if self.truth[name] and self.random.random() < chance:
                text = self.truth[name].pop(self.random.randrange(len(self.truth[name])))
                closed[argument] = [self.random.choice((text, text.upper(), f"  {text}."))]
        self.truth["status"] = []
        for name, texts in lists.items():
            self.truth[name] = [text for text in self.truth[name] if text not in texts] + texts[::-1]
        return {"topic": self.name, **lists, **closed}

    def resuming(self) -> str:
        return self.random.choice(_RESUMING[self.korean]).format(self.random.choice((self.name, self.name.title())))

    def question(self, fact: tuple[str, str, str]) -> str:
        tool, part, aspect = fact
        return self.random.choice(_QUESTIONS)[self.korean].format(tool=tool, part=part, aspect=aspect)

    def _line(self, kind: str) -> str:
        part, aspect, reason = (self.random.choice(pairs)[self.korean] for pairs in (PARTS, ASPECTS, REASONS))
        tool = self.random.choice(TOOLS)
        self.facts.append((tool, part, aspect))
        self.texts.append(_FORMS[kind][self.korean].format(tool=tool, part=part, aspect=aspect, reason=reason))
        return self.texts[-1]


def histories(count: int, seed: int) -> list[History]:
    """Up to 600, alternately English and Korean."""
    shuffler = random.Random(seed)
    names = [
        shuffler.sample([f"{first} {second}" for first, second in product(adjectives.split(), nouns.split())], 300)
        for adjectives, nouns in ((_ADJECTIVES, _NOUNS), (_KOREAN_ADJECTIVES, _KOREAN_NOUNS))
    ]
    return [History(names[n % 2][n // 2], bool(n % 2), random.Random(f"{seed} {n}")) for n in range(count)]


def own_facts(projects: list[History]) -> dict[str, list[tuple[str, str, str]]]:
    """For each project, the facts that no other has, so that a question about one has a single right answer."""
    holders = Counter(fact for project in projects for fact in set(project.facts))
    return {project.name: [fact for fact in project.facts if holders[fact] == 1] for project in projects}
