"""Whether a principle bears on a prompt. Terms and topics only, so that it takes no model and no time."""

from dataclasses import dataclass
from functools import lru_cache

from soulgraph.core.items import Principle
from soulgraph.index.words import is_unspaced
from soulgraph.reflection.signals.subjects import ROUTINE, subjects

# Words that call up the same part of the work. Those after the bar mark a principle's topic, but not a prompt's.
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
_CALLS_UP = [
    (subjects(line.partition("|")[0]), subjects(line.replace("|", ""))) for line in _TOPICS.strip().split("\n")
]
# Principles about the agent's manner bear on every turn, whatever its words.
_CONDUCT = subjects(
    "answer summary explain language tone apologise emoji jargon ask done finished guess hallucinate 回答 回复 返信"
)
_VAGUE = subjects(
    "code file change fix create update run check start user page line step version first before short small"
)


@dataclass(frozen=True, slots=True)
class Cues:
    """What calls a principle up."""

    own: frozenset[str]
    topical: frozenset[str]
    context: frozenset[str]  # from the quotes behind it, and from the requests that led to them

    @property
    def is_conduct(self) -> bool:
        return bool(self.own & _CONDUCT)

    def bearing(self, terms: frozenset[str]) -> float:
        """From 1 up, the principle is relevant."""
        named = self.own & terms
        if not named and not self.topical & terms and not self.context & terms:
            return 0
        direct = sum(
            0.3 if t in _VAGUE else 0.5 if t in ROUTINE or t.isdigit() else 0.7 if is_unspaced(t) else 1 for t in named
        )
        # A long prompt meets any one word by chance.
        return (direct + bool(self.topical & terms) + 0.4 * len(self.context & terms)) * min(
            1, (25 / len(terms)) ** 0.5
        )


def cues_of(principle: Principle) -> Cues:
    keywords = principle.details.keywords if principle.details else ()
    return _cues(principle.text, principle.context, " ".join(keywords))


@lru_cache(maxsize=5000)
def _cues(text: str, context: tuple[str, ...], keywords: str) -> Cues:
    """`keywords` are a model's, for the occasion that the principle is for."""
    own = subjects(text) | subjects(keywords)
    topical = frozenset().union(*(calls for calls, marks in _CALLS_UP if own & marks))
    return Cues(own, topical, frozenset(context) - own - ROUTINE - _VAGUE)
