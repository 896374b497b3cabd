"""The keyword half of the index: one tantivy document for each row, holding its terms and not its text."""

from collections.abc import Sequence
from pathlib import Path

import tantivy

from soulgraph.graph.model import Item
from soulgraph.index.files import Damaged
from soulgraph.index.passages import spoken
from soulgraph.index.rows import Columns, Positions, code
from soulgraph.index.words import terms

_WRITER_HEAP = 15_000_000  # the least that tantivy accepts


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
    builder.add_integer_field("row", indexed=True, fast=True)
    builder.add_integer_field("project", indexed=True)
    builder.add_float_field("at", fast=True)
    return builder.build()


class Keywords:
    def __init__(self, folder: Path, columns: Columns) -> None:
        folder.mkdir(exist_ok=True)
        self._schema = _schema()
        self._index = tantivy.Index(self._schema, str(folder))
        self._index.config_reader("manual")  # the default polls the folder twice a second
        self._writer = self._index.writer(_WRITER_HEAP, 1)
        # Documents are committed before their rows are written, so a kill can leave some without a row.
        strays = tantivy.Query.range_query(self._schema, "row", tantivy.FieldType.Integer, columns.count, 2**62)
        if self._index.searcher().search(strays, 1).hits:
            self._writer.delete_documents_by_query(strays)
            self._commit()
        if self._index.searcher().num_docs < columns.alive.sum():
            raise Damaged("rows without keywords")

    def add(self, first_row: int, items: Sequence[Item]) -> None:
        for row, item in enumerate(items, first_row):
            document = tantivy.Document()
            document.add_text("terms", " ".join(terms(spoken(item))))
            document.add_integer("row", row)
            document.add_integer("project", code(item.project_id))
            document.add_float("at", item.at)
            self._writer.add_document(document)
        self._commit()

    def remove(self, rows: Positions) -> None:
        self._writer.delete_documents_by_query(tantivy.Query.term_set_query(self._schema, "row", rows.tolist()))
        self._commit()

    def close(self) -> None:
        self._writer.wait_merging_threads()

    def _commit(self) -> None:
        self._writer.commit()
        self._index.reload()
