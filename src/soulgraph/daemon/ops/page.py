"""Ops that only the web page needs: noticing changes, the checks of `doctor`, and reading whole sessions."""

import os
from typing import Annotated

from pydantic import Field

from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.install import doctor
from soulgraph.protocol.results.sessions import SessionList, SessionPage
from soulgraph.protocol.results.store import Problem
from soulgraph.recall import session_pages
from soulgraph.store.store import Store

type PageNumber = Annotated[int, Field(ge=1)]


@store_op(web=True)
def memory_version(store: Store) -> str:
    """Return a text that differs after every write to the graph, and after a restart. It costs no query."""
    return f"{os.getpid()}:{store.graph.writes}"


@device_op(web=True)
def checks(device: Device) -> list[Problem]:
    """Return what `soulgraph doctor` reports, the checks that pass included."""
    found = doctor.examine(device.home, device.call)
    return [{"level": one.level, "subject": one.subject, "detail": one.detail} for one in found]


@store_op(web=True)
def sessions(store: Store, *, project: str | None = None, page: PageNumber = 1) -> SessionList:
    return session_pages.listed(store.graph, store.projects.id_of(project), page)


@store_op(web=True)
def read_session(store: Store, *, id: str, page: PageNumber | None = None) -> SessionPage:
    """Return a page of a session. `id` is from `sessions`, or is a message's, whose page is then the default."""
    return session_pages.read(store.graph, id, page)
