"""Readers of formats other than agents' transcripts. Each turns records into messages, and does not redact or store."""
