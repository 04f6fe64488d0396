"""`entitygrid score -o FOLDER/`: a resumable job, with its progress and complaints."""

import sys
from pathlib import Path

from entitygrid.batch.job import Job, Part, absolute
from entitygrid.batch.workers import Workers
from entitygrid.cli.run import Run, complain
from entitygrid.errors import InputError, UsageError


def run_job(run: Run, job: Job, folder: str, workers: Workers) -> set[str]:
    """Score the run's inputs into `folder`, as it was typed. Gives the columns that got a value."""
    sources, total, filled = [], 0, set[str]()
    for source in run.sources:
        if isinstance(source, InputError):
            run.fail(source)
        elif not Path(source).absolute().is_relative_to(Path(folder).absolute()):
            sources.append(absolute(source))
    if not sources:
        sys.exit(int(run.failed))

    def on_part(part: Part) -> None:
        nonlocal total
        total += part.documents
        filled.update(part.filled)
        advance(part.documents)
        for fault in part.faults:
            run.fail(fault)

    with run.progress() as advance:
        try:
            job.run(sources, workers, on_part)
        except UsageError:
            raise
        except BaseException:
            complain(f"the job has stopped; the same command resumes it from {folder}")
            raise
    complain(f"{total:,} documents are in {folder}")
    return filled
