"""Limits on the arguments that several ops take."""

from typing import Annotated

from pydantic import Field, StringConstraints

type Limit = Annotated[int, Field(ge=1, le=1000)]
type LimitOrAll = Annotated[int, Field(ge=0)]  # 0 means all
type Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
type OptionalWords = Annotated[str, StringConstraints(max_length=2000)]
