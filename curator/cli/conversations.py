"""import, inbox, mark and dump."""

from pathlib import Path

import click

from curator.cli.output import Exit, here, json_option, path_type, show, show_json, tell, write_out

_REJECTIONS_SHOWN = 20


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=path_type, metavar="FILE...")
@click.option("--format", "log_format", help="casewright or openai-chat. Detected by default.")
@click.option("--encoding", default="utf-8", show_default=True, help="Such as gb18030 or utf-16.")
@click.option("--map", "maps", multiple=True, metavar="FIELD=PATH", help="Where a field is.")
@json_option
def import_(
    files: tuple[Path, ...],
    log_format: str | None,
    encoding: str,
    maps: tuple[str, ...],
    as_json: bool,
) -> Exit:
    """Read, store and rank conversations from JSON or JSON Lines files."""
    from curator.ingest.importing import import_conversations
    from curator.ingest.reading import ReadOptions, read_mapping

    options = ReadOptions(log_format, encoding, read_mapping(list(maps)))
    result = import_conversations(*here(), files, options)
    for fault in result.rejected[:_REJECTIONS_SHOWN]:
        tell(str(fault))
    if len(result.rejected) > _REJECTIONS_SHOWN and not as_json:
        tell(f"...and {len(result.rejected) - _REJECTIONS_SHOWN} more. --json lists them all.")
    if as_json:
        rejected = [{"place": fault.place, "reason": fault.reason} for fault in result.rejected]
        show_json(vars(result) | {"rejected": rejected})
    else:
        show(
            f"{result.imported} imported, {result.updated} updated, "
            f"{result.unchanged} unchanged, {len(result.rejected)} rejected."
        )
    if not result.rejected:
        return Exit.DONE
    return Exit.FAILED if result.read else Exit.NOTHING_DONE


@click.command()
@click.option("--search", default="", metavar="TEXT", help="Text that was said, or an id.")
@click.option("--signal", metavar="NAME", help="Only conversations with this signal.")
@click.option("--limit", type=click.IntRange(1, 10**9), default=50, show_default=True)
@click.option("--all", "everything", is_flag=True, help="No limit.")
@json_option
def inbox(search: str, signal: str | None, limit: int, everything: bool, as_json: bool) -> None:
    """List unreviewed conversations, highest score first."""
    from curator.triage.inbox import InboxFilter, list_inbox

    entries = list(list_inbox(*here(), InboxFilter(search, signal), None if everything else limit))
    if as_json:
        show_json([
            {"id": e.id, "source_id": e.source_id, "score": e.score,
             "signals": [each._asdict() for each in e.signals]}
            for e in entries
        ])  # fmt: skip
        return
    for entry in entries:
        show(f"{entry.id}  {entry.score:5.1f}  {' '.join(entry.opening.split()):.70}")
        for name, message, evidence in entry.signals:
            show(f"    {name} at message {message}: {' '.join(evidence.split()):.70}")
    if not entries:
        tell(
            "Nothing matches."
            if search or signal
            else "The inbox is empty. Try `casewright import`."
        )


@click.command()
@click.argument("decision", type=click.Choice(["keep", "skip"]))
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
def mark(decision: str, ids: tuple[str, ...]) -> None:
    """Take conversations out of the inbox."""
    from curator.triage import inbox

    inbox.mark(*here(), ids, "kept" if decision == "keep" else "skipped")
    tell(f"Marked {len(ids)}.")


@click.command()
@click.option("--raw", is_flag=True, help="Leave personal data in.")
def dump(raw: bool) -> None:
    """Print every conversation as JSON Lines, masked."""
    from curator.ingest.dumping import dump_conversations

    write_out(None, dump_conversations(*here(), raw=raw))


COMMANDS = [import_, inbox, mark, dump]
