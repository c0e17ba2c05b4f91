"""Grade on a dask.distributed cluster. Its workers need lmkata, but share no files with us."""

import io
import shutil
import uuid
import zipfile
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker

from grader.course.pool import Pool, Terms, close_runners, grade_one
from grader.errors import BadInput, GraderFault
from grader.kit.locate import code_digest, kit_files
from grader.result import LessonResult
from grader.submission import Submission

PATIENCE = 15


class KitCopy(WorkerPlugin):
    """Unpacks the kit on every worker, including one that joins or restarts midway."""

    def __init__(self, kit: Path) -> None:
        self.name = f"lmkata-{uuid.uuid4().hex}"
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
            for path in kit_files(kit):
                archive.write(path, path.relative_to(kit))
        self.packed = packed.getvalue()

    def setup(self, worker: Any) -> None:
        zipfile.ZipFile(io.BytesIO(self.packed)).extractall(Path(worker.local_directory, self.name))

    def teardown(self, worker: Any) -> None:
        close_runners(Path(worker.local_directory, self.name))
        shutil.rmtree(Path(worker.local_directory, self.name), ignore_errors=True)


def grade_remotely(
    kit: str, code: bytes, terms: tuple[Any, ...], submission: Submission, ids: list[str]
) -> list[LessonResult]:
    if code != code_digest():
        raise BadInput("A worker has another version of lmkata. Install the same on every machine.")
    return grade_one(Terms(Path(get_worker().local_directory, kit), *terms), submission, ids)


@contextmanager
def cluster_pool(address: str, terms: Terms) -> Iterator[Pool]:
    try:
        client = Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise BadInput(f"No Dask scheduler answers at {address}. Check that one runs.") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
        except TimeoutError as error:
            raise BadInput(f"The scheduler at {address} has no workers. Start some.") from error
        client.register_plugin(copy := KitCopy(terms.kit))
        task = partial(grade_remotely, copy.name, code_digest(), terms[1:])
        try:
            submit = partial(client.get_executor(pure=False).submit, task)
            yield Pool(submit, sum(client.nthreads().values()))
        except (KilledWorker, CancelledError) as error:
            raise GraderFault("The cluster failed. Run the same command to carry on.") from error
        finally:
            if client.status == "running":
                client.unregister_worker_plugin(copy.name)
