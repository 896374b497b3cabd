"""Scoring of how relevant a principle is to a prompt. It compares only terms and topics, so it is fast."""

from dataclasses import dataclass
from functools import lru_cache

from soulgraph.core.items import Principle
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.text.terms import ROUTINE, is_unspaced

# One topic a line. Words before the bar identify the topic in a prompt or a principle; those after it, only in a
# principle.
_TOPICS = """
    install dependency npm pnpm yarn bun pip poetry uv cargo upgrade lockfile \
        依赖 依賴 安装 安裝 套件 依存 instala dependencia paquete paket paquet
    migration column schema sql database 迁移 遷移 字段 マイグレーション カラム migración columna spalte colonne | table
    commit 提交 コミット committe committen
    push pr 推送 プッシュ | branch main
    merge 合并 合併 マージ | squash rebase
    test pytest unittest jest vitest coverage 测试 測試 テスト prueba pruebas teste
    docker dockerfile container containerize compose 容器 コンテナ
    log 日志 日誌 ログ | print structlog console
    doc readme docstring 文档 文檔 ドキュメント
    endpoint route api 接口 エンドポイント | openapi
    date timestamp timezone 时间 時間 日期 日付 fecha fechas hora datum | utc
    deploy release production 部署 デプロイ despliegue | staging
    css styling stylesheet 样式 樣式 | tailwind
    secret password credential token 密钥 密码 | env
"""
# For each topic: its terms in a prompt, and its terms in a principle.
_TOPIC_TERMS = [
    (subjects(line.partition("|")[0]), subjects(line.replace("|", ""))) for line in _TOPICS.strip().split("\n")
]
# Principles about the agent's manner bear on every turn, whatever its words.
_CONDUCT = subjects(
    "answer summary explain language tone apologise emoji jargon ask done finished guess hallucinate 回答 回复 返信"
)
_VAGUE = subjects(
    "code file change fix create update run check start user page line step version first before short small"
)
_LONG_PROMPT = 25  # terms


@dataclass(frozen=True, slots=True)
class Cues:
    """The terms that make a principle relevant when a prompt contains them."""

    own: frozenset[str]  # from its sentence and keywords
    topical: frozenset[str]  # from the topics that it is about
    context: frozenset[str]  # from the quotes behind it, and from the requests that led to them

    @property
    def is_conduct(self) -> bool:
        """Whether the principle is about the agent's manner."""
        return bool(self.own & _CONDUCT)

    def score(self, terms: frozenset[str]) -> float:
        """Score the principle's relevance to a prompt with these terms. A score of 1 or more means relevant."""
        named = self.own & terms
        if not named and not self.topical & terms and not self.context & terms:
            return 0
        direct = sum(map(_term_weight, named))
        topical = 1 if self.topical & terms else 0
        # A long prompt contains any given word by chance, so its score is scaled down.
        length_factor: float = min(1, (_LONG_PROMPT / len(terms)) ** 0.5)
        return (direct + topical + 0.4 * len(self.context & terms)) * length_factor


def _term_weight(term: str) -> float:
    """Return how much it counts that a prompt and a principle share this term."""
    if term in _VAGUE:
        return 0.3
    if term in ROUTINE or term.isdigit():
        return 0.5
    return 0.7 if is_unspaced(term) else 1


def cues_of(principle: Principle) -> Cues:
    keywords = principle.details.keywords if principle.details else ()
    return _cues(principle.text, principle.context, " ".join(keywords))


@lru_cache(maxsize=5000)
def _cues(text: str, context: tuple[str, ...], keywords: str) -> Cues:
    """Build a principle's cues. `keywords` are the words that a model expects in a prompt when it applies."""
    own = subjects(text) | subjects(keywords)
    topical = frozenset().union(*(in_prompt for in_prompt, in_principle in _TOPIC_TERMS if own & in_principle))
    return Cues(own, topical, frozenset(context) - own - ROUTINE - _VAGUE)
