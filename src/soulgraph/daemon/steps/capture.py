"""Hook steps that schedule the reading of transcripts, rule files and edited files. None waits for the reading."""

import logging
from pathlib import Path

from soulgraph.agents import agent_named
from soulgraph.core.events import Event, PromptSubmitted, SessionStarted, TurnEnded
from soulgraph.core.failures import note_failure
from soulgraph.daemon.device import Device
from soulgraph.ingest import privacy, sources
from soulgraph.ingest.live_capture import REREAD_SECONDS
from soulgraph.protocol import ops

RECALL_HEAD_START = 0.3  # seconds

log = logging.getLogger(__name__)


def read_transcript_soon(device: Device, event: Event) -> None:
    """Have the transcript read after a short delay, so that the prompt's own recall goes first."""
    if (transcript := Path(event.transcript)).is_absolute():
        device.live_capture.schedule(transcript, (RECALL_HEAD_START,))


def read_transcript_now(device: Device, event: Event) -> None:
    """Have the transcript read at once and twice more, since the agent's last reply can reach it late."""
    if (transcript := Path(event.transcript)).is_absolute():
        device.live_capture.schedule(transcript, (0.0, *REREAD_SECONDS))


def replay_spool(device: Device, event: Event) -> None:
    """Handle the events that hooks saved when they gave up waiting for this daemon."""
    if not event.late:
        device.call(ops.replay_spool)


def look_at_rule_files(device: Device, event: Event) -> None:
    device.rule_files.sync_later(event.place, thorough=isinstance(event, SessionStarted))


def watch_edits(device: Device, event: PromptSubmitted | TurnEnded) -> None:
    """Note the edited files when a turn ends, and compare them at the next prompt."""
    if event.interactive and not event.late:
        device.edit_watch.note(event)


def may_be_kept(device: Device, event: Event) -> bool:
    """Return whether the event's text may be stored.

    It may not while capture is paused, in an excluded project, or when either cannot be ruled out.
    """
    try:
        exclude, transcript = device.settings.ingest.exclude, Path(event.transcript)
        began = agent_named(event.agent).first_folder(transcript) if exclude and sources.exists(transcript) else None
        is_kept = not device.settings.blocks_capture and privacy.is_remembered(device.home, exclude, event.cwd, began)
    except Exception as error:
        log.exception("The privacy filter failed")
        what = "Recall is off, since pauses and exclusions cannot be checked."
        note_failure(device.failures, "privacy", what, error, device.home)
        return False
    device.failures.pop("privacy", None)
    return is_kept
